#pragma once

#include "core/choice.hpp"

namespace cudaenv {

// What a README's `pip install` says beside its packages, and that changes the result.
struct PipOptions {
    Strings for_uv;
    bool upgrades = false;
    bool without_isolation = false;
    Settings variables;  // without those on CUDA, the search paths and the index, which are the plan's or the user's
};
PipOptions read_pip_options(const Strings& words);

}  // namespace cudaenv
