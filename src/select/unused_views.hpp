#pragma once

#include "select/context.hpp"

namespace cudaenv {

// The views in the user's store of a toolkit, or with a library, that is known to be registered no longer. What
// cannot be seen from here may still be in use: the entries of another platform, and of a site that is not set.
// `removed` is a build that has just been taken out.
Paths unused_views(const Context& context, const Companion& removed = {});
// Those that would go with this entry.
Paths views_that_need(const Context& context, const Toolkit& toolkit);
Paths views_that_need(const Context& context, const Companion& build);
// What is remembered of selections that cannot be made, unless their view stays.
Paths unused_memos(const Context& context, const Paths& going_views);

// The files that cudaenv wrote into the selection cache.
Paths memos_in(const Store& store);

}  // namespace cudaenv
