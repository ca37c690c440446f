#pragma once

#include "platform/path.hpp"

namespace cudaenv {

// What an ELF, PE or Mach-O file runs on, spelled as host_platform() is. Empty for any other file.
std::string binary_platform(const Path& file);

}  // namespace cudaenv
