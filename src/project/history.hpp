#pragma once

#include "platform/variables.hpp"

namespace cudaenv {

// The day of the last commit that touched one of `files`, as 2023-10-17. Empty when Git cannot say.
// `top` is the top of the repository. Nothing that its settings name is run, and nothing is fetched.
std::string day_of_last_change(const Path& top, const Paths& files, const Variables& variables);

}  // namespace cudaenv
