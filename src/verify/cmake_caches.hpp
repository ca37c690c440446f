#pragma once

#include "select/effect.hpp"

namespace cudaenv {

// The CMake build folders here whose caches point into another toolkit than this one.
// `selected` is null when the toolkit is the system's own.
Problems find_stale_cmake_caches(const Context& context, const Toolkit& toolkit, const OwnFiles& own,
                                 const Activation* selected);

}  // namespace cudaenv
