#pragma once

#include "solve/decide.hpp"

namespace cudaenv {

struct BuildVariables {
    Settings settings;  // without those that the user or the pin has set
    std::string mark;   // stands for all that a compiled file depends on
    Strings guesses;
};

// For compiling extensions in the environment at `prefix`: for this GPU, with as many jobs as the memory allows.
BuildVariables build_variables(const Variables& variables, const Decision& decision, const Choice& choice,
                               const Path& prefix);

}  // namespace cudaenv
