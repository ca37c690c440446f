#pragma once

#include <tuple>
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
    bool headers = false;
    bool math_libraries = false;
    bool in_environment = false;  // scan found it inside a conda or Python environment
    bool from_site = false;

    bool can_build() const { return compiler && headers; }
    // Greater for a more complete one.
    auto completeness() const { return std::tuple(can_build(), compiler, headers, math_libraries); }
    bool matches(const Version& wanted) const { return version.starts_with(wanted) || nvcc_version == wanted; }
};

// One build of a library that joins a toolkit.
struct Companion {
    std::string name;  // such as cuDNN
    Version version;
    Version cuda;  // a major, or a major.minor
    Path root;
    Strings folders;  // where its files lie below the root, for one that was registered in place
    std::string platform;
    bool from_site = false;
    std::string fingerprint;  // of the files of one that lies inside a toolkit, from when it was examined

    bool is(std::string_view wanted) const { return same_ignoring_case(name, wanted); }
    bool is_isolated() const { return folders.empty(); }
    bool is_pasted() const { return !fingerprint.empty(); }
    bool is_same_build(const Companion& other) const { return title() == other.title() && platform == other.platform; }
    bool is_same_entry(const Companion& other) const { return is_same_build(other) && root == other.root; }
    bool fits(const Version& toolkit) const { return toolkit.starts_with(cuda); }
    // Such as "cuDNN 7.6.5 for CUDA 10.0".
    std::string title() const { return fmt::format("{} {} for CUDA {}", name, version, cuda); }
    // What installs or removes this build.
    std::string command_to(const std::string& verb) const {
        if (is_cudnn(name) && !version.empty())
            return fmt::format("cudaenv cudnn {} {} --cuda {}", verb, version, cuda);
        return fmt::format("cudaenv library {} {}{}{} --cuda {}", verb, lower(name), version.empty() ? "" : "=",
                           version, cuda);
    }
    // What takes its files from a download, or else finds them where they lie.
    std::string command_to_add() const {
        return is_isolated() ? fmt::format("cudaenv {} add ARCHIVE", is_cudnn(name) ? "cudnn" : "library")
                             : "cudaenv scan";
    }
};

// What registry.toml holds.
struct Catalog {
    std::vector<Toolkit> toolkits;
    std::vector<Companion> companions;
    std::optional<Choice> global;
};

}  // namespace cudaenv
