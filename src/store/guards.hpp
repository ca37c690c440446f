#pragma once

#include "store/view_plan.hpp"

namespace cudaenv {

// Files in a view that stop a build with the reason, where a search order cannot keep another CUDA out.

// nvcc includes this one. It refuses the headers of another CUDA, which a Makefile or a Meson build folder may name.
inline constexpr const char* compiler_guard = "linking/same-cuda.h";
// Compilers end their search in /usr/local and /usr. Its include/ and lib/ stand in for what only another CUDA has
// there.
inline constexpr const char* fallback_guards = "linking/guards";
// CMake links by full paths. This prefix has no companions, since it comes before the hints that a project is given.
inline constexpr const char* cmake_guards = "linking/guards/cmake";

// `system` is the root of the file system.
void add_guards(LinkTree& view, const Toolkit& toolkit, const Layout& layout, const Path& system,
                const Knowledge& knowledge);

// What add_guards() depends on, outside the toolkit.
Paths sources_of_guards(const Path& system);

}  // namespace cudaenv
