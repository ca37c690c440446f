#pragma once

#include "platform/path.hpp"
#include "util/reporter.hpp"

namespace cudaenv {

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
