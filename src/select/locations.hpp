#pragma once

#include "core/plan.hpp"
#include "select/context.hpp"

namespace cudaenv {

// Where the selection's files are. It checks the toolkit and builds the view, and remembers the answer for as long as
// none of the files and folders that it looked at has changed.
Locations locate(const Context& context, const Selection& selection);
// The same, but it writes nothing. Where a view has yet to be built, `libraries` are the folders that it would join.
Locations preview_locations(const Context& context, const Selection& selection);

}  // namespace cudaenv
