#pragma once

#include "solve/constraints.hpp"

namespace cudaenv {

// Lines for what a project leaves open, in the order in which they are to be added.

// Drops the sentences that do not matter. A README's command under a floor in its prose, such as "PyTorch 1.5.1 or
// later", becomes only an example.
void weigh_prose(const Knowledge& knowledge, Demands& demands);
// Each framework is still needed when the user's word, or an environment, rules out the release that a README names.
void keep_frameworks_asked_for(Demands& demands);
// For a project that compiles with no framework, unless it names a CUDA or an image that cudaenv does not know.
void ask_for_any_cuda(const Knowledge& knowledge, Demands& demands);
void wish_for_built_wheels(const Knowledge& knowledge, const Question& question, Demands& demands);

}  // namespace cudaenv
