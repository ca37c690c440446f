#pragma once

#include "select/context.hpp"
#include "shell/shell.hpp"
#include "util/reporter.hpp"

namespace cudaenv {

// These change the user's own files, so each change is told as it is made: a later one may fail.

void set_up_shell(Context& context, const Shell& shell, const Reporter& reporter);
// False when there was nothing to undo.
bool undo_setup(const Context& context, const Strings& shells, const Reporter& reporter);
// Takes out the links to this store in each Python environment that can be found.
void undo_links(const Context& context, const Reporter& reporter);

}  // namespace cudaenv
