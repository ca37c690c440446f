#pragma once

#include "store/store.hpp"

namespace cudaenv {

// registry.toml as text. Roots inside the store are written relative to it, so a store can be moved.
Catalog parse_catalog(std::string_view bytes, const Store& store);
std::string format_catalog(const Catalog& catalog, const Store& store);

bool has_newer_format(std::string_view bytes);

// A copy of what the last transaction wrote, for recovery.
Path last_good_registry(const Store& store);

// The entries of every platform; empty when there is no file yet. Takes no lock.
Catalog read_catalog(const Store& store);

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
