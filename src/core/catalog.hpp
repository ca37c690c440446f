#pragma once

#include "core/choice.hpp"

namespace cudaenv {

struct Toolkit {
    std::string name;
    Version version;       // the release, such as 12.4.1
    Version nvcc_version;  // its other number, such as 12.4.131; may be empty
    std::string evidence;  // the numbers read from its files, which tell an upgrade in place
    Path root;
    std::string layout;
    std::string platform;
    Path host_compiler;
    bool compiler = false;
    bool in_environment = false;  // scan found it inside a conda or Python environment
    bool from_site = false;

    bool matches(const Version& wanted) const { return version.starts_with(wanted) || nvcc_version == wanted; }
};

struct Cudnn {
    Version version;
    Version cuda;  // see cuda_key()
    Path root;
    Strings folders;  // where its files lie below the root, for one that was registered in place
    std::string platform;
    bool from_site = false;

    bool is_isolated() const { return folders.empty(); }
    bool fits(const Version& toolkit) const { return toolkit.starts_with(cuda); }
    // Such as "cuDNN 7.6.5 for CUDA 10.0".
    std::string title() const;
};

// The CUDA that a cuDNN build belongs to: major.minor up to cuDNN 8.0.5 and below CUDA 11, else the major alone.
// Empty when the minor matters and `cuda` has none.
Version cuda_key(const Version& cudnn, const Version& cuda);

// What registry.toml holds.
struct Catalog {
    std::vector<Toolkit> toolkits;
    std::vector<Cudnn> cudnn;
    std::optional<Choice> global;
};

}  // namespace cudaenv
