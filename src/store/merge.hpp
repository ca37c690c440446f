#pragma once

#include "platform/path.hpp"

namespace cudaenv {

// Moves what is in `from` into `into`, joining folders. What is there already stays. It writes through no link that
// leads out of `into`, and drops a link that would then lead out.
void merge_tree(const Path& from, const Path& into);

}  // namespace cudaenv
