#pragma once

#include "util/reporter.hpp"
#include "workflows/usage.hpp"

namespace cudaenv {

// These name the projects that the removal would break or change. If there are some, and the reporter can ask, they
// throw unless the answer is yes.
void confirm_removal(const Context& context, const Toolkit& toolkit, const Reporter& reporter);
void confirm_removal(const Context& context, const Companion& build, const Reporter& reporter);
void confirm_removal(const Context& context, const StoredGcc& gcc, const Reporter& reporter);

// Where the rest of a removed tree's bytes are, and how to free them.
std::string note_on_shared_bytes(const Context& context, std::uint64_t shared);

}  // namespace cudaenv
