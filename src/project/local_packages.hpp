#pragma once

#include "project/project.hpp"
#include "project/tree.hpp"

namespace cudaenv {

// Adds the extensions that the README forgot, and says of each local package whether it compiles.
// The project's files and its program have been read.
void complete_recipe(Project& project, const SourceTree& tree);

// What shows that the project compiles, beyond what its files say. `nearest` is the first CUDA source that was found.
// Takes back what the files say of a package that is only optional.
Statements settle_compiling(Project& project, const SourceTree& tree, const Path& nearest);

}  // namespace cudaenv
