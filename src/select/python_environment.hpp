#pragma once

#include "platform/variables.hpp"

namespace cudaenv {

// The active virtual environment, else the active conda environment, else empty.
Path active_environment(const Variables& variables);

// Whether conda packages or wheels have put CUDA's libraries into it.
bool carries_cuda(const Path& environment);

}  // namespace cudaenv
