#pragma once

#include "companions/identity.hpp"

namespace cudaenv {

// Makes the isolated tree of a build in the new folder `tree`, and flushes it.
// Files below `scratch` are cudaenv's own and are linked; all others are copied.
void arrange_tree(const CompanionBuild& build, const Path& tree, const Path& scratch);

// Moves into `tree` those files of `fresh` that it lacks, or that have been changed there, and sets the changed ones
// aside. Returns whether there were any.
bool restore_files(const Store& store, const Path& fresh, const Path& tree, Kinship kinship);

}  // namespace cudaenv
