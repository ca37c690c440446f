#include "cli/command.hpp"
#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "select/activation.hpp"
#include "select/unused_views.hpp"
#include "store/transaction.hpp"

namespace cudaenv {
namespace {

int repair(Context& context, const Arguments& /*arguments*/) {
    for (const auto& line : recover_catalog(context.store())) tell(line);
    // Without its memo, each view is checked link by link.
    for (const auto& memo : memos_in(context.store())) remove_tree(memo);
    refresh_derived_files(context, [](const Toolkit& toolkit) { return !toolkit.from_site; });
    tell("The store is in order");
    return exit_status::done;
}

}  // namespace

Command repair_command() {
    return {"repair", Group::checking, "recover a damaged store, and rebuild its shims and views", "cudaenv repair",
            {},       repair};
}

}  // namespace cudaenv
