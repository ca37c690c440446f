#include "workflows/prune.hpp"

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

}  // namespace

std::uint64_t clean_sync_builds(const Store& store) {
    const Paths builds = find_paths(store.sync_cache(), name_of(store.sync_builds("*")));
    const std::uint64_t bytes = size_of(builds);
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
    PruneReport report{views, size_of(memos), downloads, in_use, size_of(views) + size_of(memos) + downloads};
    if (dry_run) return report;
    remove_views(context.store(), views);
    for (const auto& memo : memos) remove_tree(memo);
    return report;
}

}  // namespace cudaenv
