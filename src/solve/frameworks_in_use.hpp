#pragma once

#include <set>

#include "solve/constraints.hpp"

namespace cudaenv {

using Frameworks = std::set<const Value*>;

// Keeps only the lines on the frameworks that steer the answer, which the files and the main program's imports tell.
// Adds lines for what is imported. The files that install the project ask for a CPU build of each in `for_cpu`.
void keep_frameworks_in_use(const Knowledge& knowledge, const Project& project, const Question& question,
                            const Frameworks& for_cpu, Demands& demands);

}  // namespace cudaenv
