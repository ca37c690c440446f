#pragma once

#include "cli/command.hpp"
#include "store/registration.hpp"

namespace cudaenv {

// What `scan` and `setup` share: registers what is installed, and prints what is new or wrong.
void scan_and_report(Context& context, bool as_json);

// Such as "Registered CUDA 12.4.1 at /usr/local/cuda-12.4".
std::string describe_registration(const Context& context, const Registration& registration);

// What `list` shows of a toolkit beside its name: no compiler, a pasted cuDNN, that it has been moved.
Strings toolkit_notes(const Context& context, const Toolkit& toolkit);

}  // namespace cudaenv
