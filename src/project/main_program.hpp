#pragma once

#include "project/program.hpp"
#include "project/walk.hpp"

namespace cudaenv {

struct MainProgram {
    Paths starts;  // the files that Python is given
    Paths others;  // those that its user may start or import too
    bool is_python = true;
};

MainProgram find_main_program(const SourceTree& tree, const Paths& run_by_readme);
Program read_program(const SourceTree& tree, const MainProgram& main, const Recipe& recipe);

}  // namespace cudaenv
