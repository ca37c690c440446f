#pragma once

#include "core/catalog.hpp"
#include "install/package.hpp"

namespace cudaenv {

// Fetches and unpacks a toolkit, checks its layout, and registers it: whole or not at all.
// If cudaenv has installed this release already, the parts join that one.
Toolkit install_toolkit(Context& context, const Package& package);

// The same for an installer that is on the disk.
Toolkit install_toolkit_from(Context& context, const Path& installer);

// The components of a toolkit that cudaenv put together from archives; empty for any other.
Strings installed_components(const Store& store, const Toolkit& toolkit);

}  // namespace cudaenv
