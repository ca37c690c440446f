#pragma once

#include "store/store.hpp"

namespace cudaenv {

// The folders outside the store that rely on it: projects with a pin, and linked Python environments.
// Each has a file of its own, so no lock is needed. A note outlives its folder, whose disk may come back.
enum class Noted { pinned, linked };

// These two do nothing in a store that cannot be written.
void note_folder(const Store& store, Noted kind, const Path& folder);
void forget_folder(const Store& store, Noted kind, const Path& folder);
// Sorted, with links resolved.
Paths noted_folders(const Store& store, Noted kind);

}  // namespace cudaenv
