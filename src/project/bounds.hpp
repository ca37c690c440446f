#pragma once

#include "platform/path.hpp"

namespace cudaenv {

// A project's links and includes can name any file of the user's. These keep reading inside the project.

// The top of the Git repository that `folder` is in, or else `folder`, with links resolved.
// A repository that holds `home` is no project.
Path top_of_project(const Path& folder, const Path& home);
// The same for a file that the user named. It includes the working folder, if the file is below that.
Path top_of_named_file(const Path& file, const Path& home);

// Where `path` leads, if that is below one of `tops`. The file need not exist.
std::optional<Path> resolve_within(const Paths& tops, const Path& path);

}  // namespace cudaenv
