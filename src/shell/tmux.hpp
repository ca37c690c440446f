#pragma once

#include "platform/variables.hpp"

namespace cudaenv {

// A tmux server gives the `cudaenv use` of the shell that started it to every later session. Inside tmux, this tells
// the server to take the choice from the shell that opens each session. No file changes.
void pass_choices_through_tmux(const Variables& variables);

}  // namespace cudaenv
