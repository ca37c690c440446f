#pragma once

#include "platform/path.hpp"

namespace cudaenv {

// A line of a build file that names a toolkit's folder, and so gets that toolkit whatever is selected.
struct HardCodedCuda {
    Path file;
    std::size_t line = 0;
    Path root;                  // such as /usr/local/cuda
    std::string make_variable;  // the one that the line sets to just that root; may be empty
};

// Looks in the usual build files of `project`, and of the folders directly in it. Gives the first line for each root.
std::vector<HardCodedCuda> find_hard_coded_cuda(const Path& project);

}  // namespace cudaenv
