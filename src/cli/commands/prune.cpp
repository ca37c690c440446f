#include "cli/command.hpp"
#include "cli/output.hpp"
#include "download/cache.hpp"
#include "platform/files.hpp"
#include "select/unused_views.hpp"
#include "store/transaction.hpp"
#include "store/view.hpp"

namespace cudaenv {
namespace {

// A view is links, except on Windows, where it may be copies.
std::uint64_t size_of(const Paths& paths) {
    std::uint64_t bytes = 0;
    for (const auto& path : paths) bytes += is_folder(path) ? tree_size(path) : stamp_of(path).size;
    return bytes;
}

int prune(Context& context, const Arguments& arguments) {
    const bool dry = arguments.has("--dry-run");
    std::optional<Transaction> transaction;
    if (!dry && is_folder(context.store().root)) transaction.emplace(context.store()).discard_unused_views();
    context.reload();
    const Paths views = unused_views(context);
    const Paths memos = unused_memos(context, views);
    const std::uint64_t of_views = size_of(views);
    const std::uint64_t of_memos = size_of(memos);
    const auto [downloads, in_use] = clean_download_cache(context.store(), dry);
    if (!dry) remove_views(context.store(), views);
    for (const auto& memo : dry ? Paths() : memos) remove_tree(memo);

    const std::uint64_t all = of_views + of_memos + downloads;
    if (arguments.has("--json")) {
        print_json(Value::object({{"views", to_strings(views)},
                                  {"download_bytes", static_cast<std::int64_t>(downloads)},
                                  {"bytes", static_cast<std::int64_t>(all)}}));
        return exit_status::done;
    }
    for (const auto& view : views) print_line("view " + context.surroundings().shorten(view));
    if (!memos.empty()) print_line("caches: " + human_size(of_memos));
    if (downloads > 0) print_line("downloads: " + human_size(downloads));
    print_line(all == 0 && views.empty() ? "there was nothing to free"
                                         : (dry ? "would free " : "freed ") + human_size(all));
    if (in_use > 0) print_line(fmt::format("kept {} that a running download may hold", human_size(in_use)));
    return exit_status::done;
}

}  // namespace

Command prune_command() {
    return {"prune",
            Group::toolkits,
            "free the views, caches and downloads that nothing refers to",
            "cudaenv prune --dry-run",
            {{"--dry-run", "", "say what would be freed, and stop"}, json_option()},
            prune};
}

}  // namespace cudaenv
