#pragma once

#include "solve/candidates.hpp"

namespace cudaenv {

// The candidates of CUDA itself, for a project whose frameworks and their dependents are `packages`. The newest is
// first. But code that asks for a least CUDA was written for that major, and a later one may have dropped what it uses.
// With no framework to go by, one that is registered saves a download.
PackageOptions cuda_options(const Knowledge& knowledge, const Demands& demands, const Question& question,
                            const std::vector<PackageOptions>& packages);

// Whether its nvcc knows each GPU's own number, which build tools ask the GPU for.
bool builds_for_each_gpu(const Knowledge& knowledge, const Version& cuda, const Driver& driver);

}  // namespace cudaenv
