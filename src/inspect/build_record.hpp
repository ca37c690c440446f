#pragma once

#include "knowledge/knowledge.hpp"

namespace cudaenv {

// What a framework says that it was built for.
struct BuildRecord {
    Path file;     // empty when there is none
    Version cuda;  // major.minor or the major alone; empty for a build without CUDA
    Versions with;
    bool windows = false;         // it names DLLs
    bool prefers_wheels = false;  // it loads NVIDIA's wheels by their paths, before any search
};

// `package` is a row of python_package in registry/inspect.toml. The text is searched, never run.
BuildRecord parse_build_record(std::string_view text, const Value& package);
BuildRecord find_build_record(const Path& site_packages, const Value& package);

// Whether a wheel's METADATA makes pip install NVIDIA's libraries with it, and not only for an extra.
bool requires_cuda_wheels(const Knowledge& knowledge, std::string_view metadata);

}  // namespace cudaenv
