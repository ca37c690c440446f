#pragma once

#include "core/catalog.hpp"
#include "store/store.hpp"

namespace cudaenv {

// The shim and the hook read the catalog at every call, and parsing a long registry.toml would be most of their time.
// So cache/ holds a flat copy under a hash of the file's bytes, which cannot outlive an edit.
struct CachedCatalog {
    Catalog catalog;
    std::string renewal;  // what the copy should hold; empty when it does
};

CachedCatalog read_cached_catalog(const Store& store);
// Does nothing in a store that cannot be written.
void renew_catalog_cache(const Store& store, std::string_view renewal);

}  // namespace cudaenv
