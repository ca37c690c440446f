#pragma once

#include "python/environment.hpp"

namespace cudaenv {

// Makes that Python ask `program` for the selection whenever it starts; shell/python_link.hpp gives the answer.
// Returns the .pth file that does so.
Path link_environment(const Environment& environment, const Path& program, const Path& store);
// False when it was not linked.
bool unlink_environment(const Environment& environment);
bool is_linked(const Environment& environment);
bool is_linked_to(const Environment& environment, const Path& store);

}  // namespace cudaenv
