#include "cli/removing.hpp"

#include "cli/output.hpp"
#include "workflows/removal.hpp"

namespace cudaenv {

Option yes_option() {
    return {"--yes", "", "do not ask, even if projects use it"};
}

Reporter reporter_for_removal(const Arguments& arguments) {
    Reporter reporter = terminal_reporter();
    reporter.can_ask = reporter.can_ask && !arguments.has("--yes");
    return reporter;
}

void tell_of_shared_bytes(const Context& context, std::uint64_t shared) {
    if (shared > 0) tell(note_on_shared_bytes(context, shared));
}

}  // namespace cudaenv
