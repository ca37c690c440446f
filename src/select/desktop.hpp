#pragma once

#include "select/context.hpp"

namespace cudaenv {

// On Windows, programs started from the desktop get their environment from the registry and run no hook. These keep
// the global choice there. They do nothing on other systems, and print their own warnings.

// Also puts the shims and cudaenv on the user's PATH, and has each new cmd apply the selection.
void set_up_desktop(const Context& context);

// After the global choice has changed.
void publish_global_choice(const Context& context);

// After entries have changed. Only if this store's choice was published.
void renew_published_choice(const Context& context);

// Puts back what was there before. False when there was nothing to undo.
bool undo_desktop(const Context& context);

}  // namespace cudaenv
