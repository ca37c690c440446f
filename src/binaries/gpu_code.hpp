#pragma once

#include "binaries/binary.hpp"
#include "core/capability.hpp"

namespace cudaenv {

// From the headers of the fat binaries in an ELF or PE file. Empty for any other file. Throws for a damaged one.
GpuCode read_gpu_code(const Path& file);
GpuCode parse_gpu_code(std::string_view bytes);

}  // namespace cudaenv
