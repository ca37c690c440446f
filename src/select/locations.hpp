#pragma once

#include "core/plan.hpp"
#include "core/selection.hpp"
#include "select/context.hpp"

namespace cudaenv {

// Where the selection's files are. It checks the toolkit and builds the view, and remembers the answer for as long as
// none of the files and folders that it looked at has changed.
Locations locate(const Context& context, const Selection& selection);

}  // namespace cudaenv
