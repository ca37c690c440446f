#pragma once

#include "select/context.hpp"

namespace cudaenv {

// People take the version that nvidia-smi shows for a failed switch. Each command says why it is not, the first time
// that the two differ.
void explain_ceiling_once(const Context& context, const Selection& selection, const std::string& command);

}  // namespace cudaenv
