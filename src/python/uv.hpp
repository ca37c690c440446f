#pragma once

#include "platform/variables.hpp"

namespace cudaenv {

// The one on PATH, else the one that `sync` has put into `own_folder`. Empty for none.
Path find_uv(const Variables& variables, const Path& own_folder);

// With what the user has set for pip, in the names that uv reads. What they have set for uv stays.
Variables with_pip_settings(Variables variables, const std::optional<Path>& home);

}  // namespace cudaenv
