#pragma once

#include "discover/layout.hpp"
#include "store/link_tree.hpp"

namespace cudaenv {

// A view is a folder of links in NVIDIA's usual layout that joins one toolkit with its companions, and shows nothing
// else.

// On Linux a view also has this prefix, for the linker and pkg-config. Its lib/ holds the libraries once more, and the
// stubs of those that are missing, such as the driver's. It is a folder of its own because:
//  - the stubs must stay off the loader's path;
//  - CMake leaves a folder on LIBRARY_PATH out of a program's RUNPATH;
//  - GCC puts such a folder ahead of /usr/lib only if it is also found as ../lib, or on Red Hat as ../lib64.
// Its include/ holds the headers once more, for the variables that compilers read. CMake does not pass a folder that is
// named there, so a build folder would take the headers of whatever is selected later.
inline constexpr const char* linking_prefix = "linking";

// Files that take the place of any of their kind inside the toolkit. With none, those are hidden.
struct ShownCompanion {
    CompanionKind kind;
    CompanionFiles files;
};
using ShownCompanions = std::vector<ShownCompanion>;

// `folder` is where the view will lie.
LinkTree plan_view(const Toolkit& toolkit, const Layout& layout, const ShownCompanions& companions, const Path& folder,
                   const Knowledge& knowledge, const System& system = this_system);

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
