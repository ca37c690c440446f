#pragma once

#include "install/sources.hpp"

namespace cudaenv {

// What a source has for this machine, oldest first.
struct RemoteReleases {
    std::vector<Version> toolkits;
    std::vector<Version> cudnn;
    std::string why_built_in;  // empty when NVIDIA's server could be listed
};
// Throws when conda-forge or the index cannot be asked.
RemoteReleases releases_in(const Context& context, InstallSource source);

}  // namespace cudaenv
