#include "core/catalog.hpp"

namespace cudaenv {

std::string Cudnn::title() const {
    return fmt::format("cuDNN {} for CUDA {}", version, cuda);
}

Version cuda_key(const Version& cudnn, const Version& cuda) {
    const bool serves_whole_major = cudnn >= Version{8, 1};
    if (serves_whole_major && cuda[0] >= 11) return cuda.first(1);
    // From 8.1 on, the only CUDA 10 that cuDNN was built for is 10.2, and file names shorten it.
    if (serves_whole_major && cuda == Version{10}) return {10, 2};
    return cuda.size() >= 2 ? cuda.first(2) : Version();
}

}  // namespace cudaenv
