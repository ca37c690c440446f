#pragma once

#include "project/readers.hpp"

namespace cudaenv {

// One command of a README, of its install page, or of a script that they run.
struct Instruction {
    enum class Kind {
        packages,       // of pip, uv, mim or conda
        conda_file,     // makes an environment from `target`
        local_package,  // installs or builds the Python package in `target`
        submodules,
        build,  // CMake, Make, Ninja, Meson, Cargo or Bazel, or a script that runs them
        other   // it is part of setting up, and cudaenv cannot do it
    };

    Kind kind = Kind::other;
    Path file;
    std::size_t line = 0;
    Strings words;  // the command as it is written, without its secrets
    Path folder;    // in which it is run
    // For `packages`: requirements and indexes. An include's address is the file's path from the project's folder.
    Statements statements;
    Path target;
    Strings extras;            // of a local package
    bool is_editable = false;  // its compiled files belong beside its sources
    bool compiles = false;     // a local package that has CUDA code, or whose setup.py imports a framework
    bool is_optional = false;
};

// One way to set the project up, in its order. Every path is absolute, and inside the project.
using Recipe = std::vector<Instruction>;

}  // namespace cudaenv
