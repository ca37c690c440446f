#pragma once

#include <set>

#include "project/readers.hpp"

namespace cudaenv {

// What lies in a project's folder, as far as the limits reach. Environments and data are left out.
struct SourceTree {
    struct Submodule {
        Path folder;
        std::string address;
    };

    Path folder;
    Path top;            // nothing outside it is read
    Paths python_files;  // the nearest first
    Paths notebooks;
    Paths cuda_files;
    bool has_c_sources = false;         // C, C++ or CUDA
    std::set<std::string> local_names;  // of every folder and every module
    std::vector<Submodule> absent_submodules;
    Strings package_names;  // what its own package is called; none when its top folder is no package
    Strings own_names;      // those, and the names of its folder and its repository. All are normal names
    bool is_complete = true;

    // Empty for a file that is missing, too large or outside the project.
    std::string text_in(const Path& file) const;
    // Where `name` leads from `from`, if that is in the project's folder. It need not exist.
    std::optional<Path> place_of(const Path& from, std::string_view name) const;
    // With forward slashes.
    std::string name_for(const Path& path) const;
    const Submodule* absent_submodule_at(const Path& path) const;
    // Whether pip could install it, at least once the submodules are there.
    bool is_package(const Path& place) const;
    // By the names of the folders that it is in.
    bool is_vendored(const Path& file) const;
    bool is_example_or_test(const Path& file) const;

    mutable std::map<Path, bool> known_packages;  // so that a pyproject.toml is read once
};

SourceTree list_sources(const Path& folder, const Path& top);

// As in name="fern", in setup.py, setup.cfg or pyproject.toml.
Strings names_given_in(std::string_view text);
// The normal name of the folder that `git clone` makes.
std::string repository_name(std::string_view address);

}  // namespace cudaenv
