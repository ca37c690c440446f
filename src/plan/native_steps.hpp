#pragma once

#include "plan/step.hpp"
#include "solve/decide.hpp"

namespace cudaenv {

struct NativeSteps {
    Steps steps;
    Problems warnings;  // of a fixed architecture, GCC or path that will fail; a note where the steps override it
};

// How to build a project in C++ or Rust: the recipe's own build commands, or else the usual ones of its build system.
// For a Python project, only the recipe's. `variables` tell which compilers and folders this machine has.
NativeSteps native_steps(const Knowledge& knowledge, const Project& project, const Question& question,
                         const Decision& decision, const Variables& variables);

}  // namespace cudaenv
