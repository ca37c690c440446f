#pragma once

#include "core/lock_file.hpp"
#include "install/package.hpp"

namespace cudaenv {

void add_to_lock(LockFile& lock, const Package& package, const std::string& platform);

// Exactly the files that the lock lists for this platform. Their host is NVIDIA's, whatever the lock says.
Package locked_toolkit(const Knowledge& knowledge, const LockFile& lock, const std::string& platform);
Package locked_cudnn(const Knowledge& knowledge, const LockFile& lock, const std::string& platform);

}  // namespace cudaenv
