#pragma once

#include "install/download.hpp"

namespace cudaenv {

// A download from before NVIDIA's manifests: a toolkit's installer, or a cuDNN.
struct LegacyDownload {
    Version version;
    Version cuda;          // of a cuDNN, as cuda_key() gives it
    std::string platform;  // as NVIDIA spells it: linux-x86_64, linux-sbsa, windows-x86_64
    Download download;     // with the strongest checksum that is known
};

// For every platform, oldest first; one entry for each version, CUDA and platform.
std::vector<LegacyDownload> legacy_toolkits(const Knowledge& knowledge);
std::vector<LegacyDownload> legacy_cudnn(const Knowledge& knowledge);

// Makes the new folder `toolkit`, in NVIDIA's usual layout, from a runfile or a Windows installer, which is never run.
// `scratch` is an empty folder on the same disk.
void unpack_installer(const Path& installer, const Path& scratch, const Path& toolkit);

}  // namespace cudaenv
