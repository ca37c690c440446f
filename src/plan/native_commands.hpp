#pragma once

#include "plan/step.hpp"
#include "project/native_build.hpp"

namespace cudaenv {

// The commands that build one folder, before anything is added for CUDA.
struct BuildCommands {
    BuildTool tool = BuildTool::none;  // none for a script
    Path source;                       // the folder of its build files
    Path script;
    Path output;  // CMake's or Meson's build folder
    Steps steps;  // where there is such a folder, the first one makes it
};

// One for each folder or script. Of several ways to build a folder, the one for CUDA.
std::vector<BuildCommands> builds_of_recipe(const Project& project);
BuildCommands usual_build(const Project& project, const NativeBuild& build);

// The NAME=VALUE among make's arguments.
Settings make_variables_in(const Strings& words);

}  // namespace cudaenv
