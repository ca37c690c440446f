#include "cli/ceiling_note.hpp"

#include "core/applied.hpp"
#include "machine/driver.hpp"
#include "platform/files.hpp"
#include "platform/messages.hpp"

namespace cudaenv {

void explain_ceiling_once(const Context& context, const Selection& selection, const std::string& command) try {
    const Path marker = context.store().cache() / ("ceiling-explained-by-" + command);
    if (!selection.toolkit || is_present(marker)) return;
    const Version ceiling = query_ceiling(context, without_plan(context.variables())).first(2);
    if (ceiling.empty() || selection.toolkit->version.starts_with(ceiling)) return;
    tell(fmt::format(
        "note: nvidia-smi shows CUDA {}, whatever you select. That is the newest that your driver supports.", ceiling));
    make_folders(marker.parent_path());
    replace_file(marker, "", Durability::cached);
} catch (const Error&) {
    throw_if_interrupted();  // the selection stands, also in a store that cannot be written
}

}  // namespace cudaenv
