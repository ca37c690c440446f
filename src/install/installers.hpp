#pragma once

#include "download/download.hpp"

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

// A runfile or a Windows installer, which is never run; or the folder that it was unpacked into.
struct Installer {
    Path path;
    bool is_original = false;  // it has NVIDIA's checksum
};

// These make the new folder `toolkit`, in NVIDIA's usual layout. `scratch` is a new folder on the same disk.
// False when it has no nvcc.
bool unpack_installer(const Installer& installer, const Path& scratch, const Path& toolkit, const Reporter& reporter);
// It gets only the files that the patch brings.
void unpack_patch(const Installer& patch, const Path& scratch, const Path& toolkit, const Reporter& reporter);
Error holds_no_toolkit(const Path& installer);

}  // namespace cudaenv
