#pragma once

#include "store/store.hpp"

namespace cudaenv {

// Makes registry.toml readable again from its last good copy, and registers each unpacked tree that it lacks.
// The damaged file is kept beside it. Returns what was done, a line each. A newer format is refused.
Strings recover_catalog(const Store& store);

}  // namespace cudaenv
