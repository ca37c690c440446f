#pragma once

#include "platform/host.hpp"

namespace cudaenv {

// The active conda environment, or one of the pixi project here, if it has nvcc and the headers. Else empty.
Path environment_with_toolkit(const Surroundings& surroundings);

}  // namespace cudaenv
