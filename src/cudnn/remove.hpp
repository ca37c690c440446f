#pragma once

#include "select/context.hpp"

namespace cudaenv {

struct RemovedCudnn {
    Cudnn cudnn;
    std::optional<std::uint64_t> freed;  // none when its files are not cudaenv's, and stay
};

// Forgets the one build of the user's that matches. `cuda` may be empty.
RemovedCudnn remove_cudnn(Context& context, const Version& version, const Version& cuda);

}  // namespace cudaenv
