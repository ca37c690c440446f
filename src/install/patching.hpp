#pragma once

#include "download/download.hpp"
#include "install/installers.hpp"

namespace cudaenv {

inline Download download_of(const Patch& patch) {
    return {patch.url, patch.checksum};
}

// The copy of this release that cudaenv unpacked, which is the only kind that it may patch.
std::optional<Toolkit> patchable_toolkit(const Context& context, const Version& release);

// Fetches and applies each. One that fails is only a warning.
void install_patches(Context& context, const std::vector<Patch>& patches, const Reporter& reporter);
// Applies a patch that is on the disk, and returns the toolkit. It is known by its name, or else by its cuBLAS.
Toolkit install_patch_from(Context& context, const Installer& file, const Reporter& reporter);
// The patch that has a name like this, as a browser may have saved it.
std::optional<Patch> patch_named(const Knowledge& knowledge, const std::string& file_name);

// Which patches cudaenv's own copy of this release lacks, and how to get them.
Problems unapplied_patches(const Context& context, const Version& release);

}  // namespace cudaenv
