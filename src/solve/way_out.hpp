#pragma once

#include "solve/attempt.hpp"

namespace cudaenv {

// For an answer that does not fit the machine: looks for the values of --with that give the nearest one that does, and
// that can run the same code. Each is proved by deciding again. Adds them to the decision, and as a fix to its problem.
void add_way_out(const Knowledge& knowledge, const Project& project, const Question& question, Attempt& attempt);

}  // namespace cudaenv
