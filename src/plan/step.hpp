#pragma once

#include "core/choice.hpp"

namespace cudaenv {

// One command of a plan. It is typed in the project's folder.
struct Step {
    std::string title;      // for the line of progress
    Strings words;          // the program and its arguments
    bool is_yours = false;  // cudaenv only lists it
    std::string file;       // the project's line that it comes from, if any
    std::size_t line = 0;

    // What `cudaenv exec` must add.
    bool needs_toolkit = false;
    std::string folder;  // from the project's
    Settings variables;
    bool as_usr_local_cuda = false;

    Paths inputs;  // when one of these changes, the step is to be done again
};
using Steps = std::vector<Step>;

}  // namespace cudaenv
