#pragma once

#include "discover/companion_files.hpp"
#include "knowledge/releases.hpp"

namespace cudaenv {

struct SourceFolder {
    Path path;
    bool shared = false;  // holds other software too, so only CUDA's names are taken from it
};
using SourceFolders = std::vector<SourceFolder>;

// Where one toolkit's files lie. Every folder named here exists.
struct Layout {
    std::string kind;  // nvidia, hpc-sdk, conda, debian or wheel
    Path root;
    SourceFolders tools;
    SourceFolders headers;
    SourceFolders libraries;
    std::map<std::string, Path> parts;  // what else belongs in NVIDIA's usual layout, by its place there
    Paths companion_folders;            // where a library that came with it, or was pasted in, would lie
    Path compiler_wrappers;             // a folder in which the packager put a gcc and g++ that suit this nvcc
    Path nvcc;
    Path cudart;
    // It is in NVIDIA's usual layout and holds nothing foreign, so it can serve as CUDA_HOME as it is.
    bool self_contained = false;

    Paths folders() const;
    bool is_environment() const { return kind == "conda" || kind == "wheel"; }
};

// Marks a view, which looks like a toolkit and must never be registered as one.
inline constexpr const char* view_marker = ".cudaenv-view";

// The toolkit whose root is exactly this folder.
std::optional<Layout> read_layout(const Path& root, const Knowledge& knowledge);

// The toolkits that someone may mean by this path: a root, a part of one, a Python environment or an HPC SDK.
std::vector<Layout> layouts_at(const Path& path, const Knowledge& knowledge);

// NVIDIA's name for this machine under targets/, such as x86_64-linux.
std::string host_target();

// The size of its own files: in /usr or in a conda environment, not that of the whole folder.
std::uint64_t bytes_of(const Layout& layout, const Knowledge& knowledge);

}  // namespace cudaenv
