#pragma once

#include "discover/cudnn_files.hpp"
#include "knowledge/releases.hpp"

namespace cudaenv {

struct SourceFolder {
    Path path;
    bool shared = false;  // holds other software too, so only CUDA's names are taken from it
};
using SourceFolders = std::vector<SourceFolder>;

// Where one toolkit's files lie.
struct Layout {
    std::string kind;  // nvidia, hpc-sdk, conda, debian or wheel
    Path root;
    SourceFolders tools;
    SourceFolders headers;
    SourceFolders libraries;
    Paths cudnn_folders;     // where a cuDNN that came with it, or was pasted in, would lie
    Path cupti;              // its library folder, when that is apart from the others
    Path compiler_wrappers;  // a folder in which the packager put a gcc and g++ that suit this nvcc
    Path nvcc;
    Path cudart;
    // It is in NVIDIA's usual layout and holds nothing foreign, so it can serve as CUDA_HOME as it is.
    bool self_contained = false;

    Paths folders() const;
};

// The toolkit whose root is exactly this folder.
std::optional<Layout> read_layout(const Path& root);

// The toolkits that someone may mean by this path: a root, a part of one, a Python environment or an HPC SDK.
std::vector<Layout> layouts_at(const Path& path);

// The `site-packages` folders of a conda or Python environment.
Paths site_packages_of(const Path& environment);

}  // namespace cudaenv
