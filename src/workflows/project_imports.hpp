#pragma once

#include "project/project.hpp"
#include "verify/verify.hpp"

namespace cudaenv {

// What must work in a project's finished environment: the packages that its main program imports, and each file that
// was compiled for one of `local_packages`. None of the statements starts a script of the project.
std::vector<FrameworkOptions::Import> imports_to_try(const Project& project, const Recipe& local_packages,
                                                     const Path& environment);

}  // namespace cudaenv
