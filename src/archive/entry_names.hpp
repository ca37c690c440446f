#pragma once

#include "util/error.hpp"
#include "util/text.hpp"

namespace cudaenv {

// An entry's name as a relative path with forward slashes and no `.`; empty for the archive's own root.
// Refuses a name that leads out of the tree.
std::string plain_entry_path(std::string_view name);

// Whether Windows would refuse this file name, or take it for a device, a stream or another name.
bool is_reserved_on_windows(std::string_view name);

// `folder/path`, where either may be empty.
std::string join_entry_path(std::string_view folder, std::string_view path);
// Empty at the top.
std::string entry_folder(std::string_view path);

Error unsafe_entry(std::string_view name, std::string_view why);
Error past_limit(std::string_view what);

}  // namespace cudaenv
