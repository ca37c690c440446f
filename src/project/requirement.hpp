#pragma once

#include "project/version_range.hpp"

namespace cudaenv {

// One requirement, such as torch==2.4.0+cu121 or jax[cuda12]>=0.4.30.
struct Requirement {
    std::string text;     // as it was written, without its marker and its secrets
    std::string package;  // a normal name
    Strings extras;       // likewise
    VersionRange range;
    std::string marker;
    std::string address;  // of its wheel or its source, where it gives one

    // The CUDA that its name, extras or local version ask for: 12.1 for +cu121, 11 for cupy-cuda11x. Empty for none.
    Version cuda() const;
    // Whether they ask for a build for the CPU, or for another maker's GPU.
    bool is_without_cuda() const;
};

// In lower case, with '-' for '_' and '.'.
std::string normal_name(std::string_view name);
// The name that `text` starts with, even when the rest is wrong.
std::string leading_name(std::string_view text);

// The CUDA that a word such as cu118, cuda11x or py38_cuda11.3_0 names; empty for none.
Version cuda_in(std::string_view word);
// Whether a word such as /whl/cpu or rocm6.2 names a build that has no CUDA.
bool names_other_hardware(std::string_view word);

// In pip's spelling, which includes an address or a path alone. Throws a usage error.
Requirement parse_requirement(std::string_view written);
// In conda's, such as pytorch=1.11=*cuda11.3* or pytorch[version=1.11]. The build becomes the local version. Throws
// likewise.
Requirement parse_conda_requirement(std::string_view text);
// A name, and apart from it a version as Poetry, Pipenv or pixi write one. Throws likewise.
Requirement requirement_of(std::string_view name, std::string_view version);

}  // namespace cudaenv
