#pragma once

#include "store/inventory.hpp"

namespace cudaenv {

// Adds what earlier releases did not record. Each step leaves a folder as it was or wholly upgraded, so after a kill
// the next command goes on. A store that cannot be written works without them.

// For an entry that does not say what its toolkit holds. The next commit records the answer.
void upgrade_entry(Toolkit& toolkit);
// Gives each unpacked tree an inventory. The caller holds the lock.
void upgrade_trees(const Store& store);
// The inventory of a view that has no record of its origin. It also lists the copies that the view shares.
Inventory upgrade_view(const Store& store, const Path& view, const Path& toolkit);

}  // namespace cudaenv
