#pragma once

#include "discover/layout.hpp"
#include "store/link_tree.hpp"
#include "store/store.hpp"

namespace cudaenv {

// A view is a folder of links in NVIDIA's usual layout that joins one toolkit with one cuDNN, and shows nothing else.

// `cudnn` takes the place of any cuDNN inside the toolkit.
LinkTree plan_view(const Layout& layout, const CudnnFiles& cudnn, const Path& host_compiler,
                   const Knowledge& knowledge);

// A new view appears whole or not at all, also when two processes build it at once.
void write_view(const Store& store, const LinkTree& view, const Path& folder);

// Holds all views of this toolkit.
Path views_of(const Store& store, const Toolkit& toolkit);

}  // namespace cudaenv
