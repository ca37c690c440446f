#include "workflows/prune.hpp"

#include "download/cache.hpp"
#include "platform/files.hpp"
#include "select/unused_views.hpp"
#include "store/transaction.hpp"
#include "store/view.hpp"

namespace cudaenv {

std::uint64_t clean_sync_builds(const Store& store) {
    const Paths builds = find_paths(store.sync_cache(), name_of(store.sync_builds("*")));
    const std::uint64_t bytes = disk_use(builds).own;
    for (const auto& folder : builds) remove_tree(folder);
    return bytes;
}

PruneReport prune_store(Context& context, bool dry_run) {
    std::optional<Transaction> transaction;
    if (!dry_run && is_folder(context.store().root)) transaction.emplace(context.store()).discard_unused_views();
    context.reload();
    const Paths views = unused_views(context);
    const Paths memos = unused_memos(context, views);
    const auto [downloads, in_use] = clean_download_cache(context.store(), dry_run);
    // A view is links, except on Windows, where it may be copies.
    const std::uint64_t of_views = disk_use(own_files_of_views(views)).own;
    const std::uint64_t of_memos = disk_use(memos).own;
    PruneReport report{views, of_memos, downloads, in_use, of_views + of_memos + downloads, find_unused(context)};
    if (dry_run) return report;
    remove_views(context.store(), views);
    for (const auto& memo : memos) remove_tree(memo);
    return report;
}

}  // namespace cudaenv
