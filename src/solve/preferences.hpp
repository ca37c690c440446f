#pragma once

#include "solve/resolution.hpp"

namespace cudaenv {

// Among answers that are as right, takes the one that is the least trouble: a CUDA whose nvcc knows the GPU, or the
// build that every mirror of PyPI has.
void prefer_easier_build(const Knowledge& knowledge, const Question& question, Resolution& resolution);

}  // namespace cudaenv
