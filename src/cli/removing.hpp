#pragma once

#include "cli/command.hpp"
#include "platform/files.hpp"
#include "util/reporter.hpp"

namespace cudaenv {

// What the commands that remove share.

Option yes_option();
// One that asks nothing after --yes.
Reporter reporter_for_removal(const Arguments& arguments);
void tell_of_shared_bytes(const Context& context, std::uint64_t shared);

}  // namespace cudaenv
