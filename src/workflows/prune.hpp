#pragma once

#include "workflows/usage.hpp"

namespace cudaenv {

struct PruneReport {
    Paths views;
    std::uint64_t cache_bytes = 0;
    std::uint64_t download_bytes = 0;
    std::uint64_t kept_bytes = 0;  // of running downloads
    std::uint64_t freed_bytes = 0;
    std::vector<Unused> unused;  // only named, since a project may not be known
};

// Deletes the views, caches and downloads that nothing refers to.
PruneReport prune_store(Context& context, bool dry_run);

// Deletes what `sync` has compiled and kept for other projects. Returns its size.
std::uint64_t clean_sync_builds(const Store& store);

}  // namespace cudaenv
