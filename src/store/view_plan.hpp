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

}  // namespace cudaenv
