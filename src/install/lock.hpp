#pragma once

#include "install/plan.hpp"

namespace cudaenv {

// Leaves exactly those confirmed that the lock lists, with its checksums.
void confirm_by_lock(const LockFile& lock, const std::string& platform, std::vector<Patch>& patches);

// Exactly the files that the lock lists for this platform. Their host is NVIDIA's, whatever the lock says.
Package locked_toolkit(const Knowledge& knowledge, const LockFile& lock, const std::string& platform);
// Those parts of the package that the lock lists become the lock's files, with its checksums.
void keep_locked_files(const Knowledge& knowledge, const LockFile& lock, const std::string& platform, Package& package);
Package locked_companion(const Knowledge& knowledge, const LockFile& lock, const std::string& name,
                         const std::string& platform);

// A lock's files are NVIDIA's archives. Of another source, or with no files, it can only ask the same releases.
InstallRequest with_locked_releases(const Context& context, InstallRequest request);

struct LockRequest {
    Choice pin;
    LockFile earlier;     // empty when there is none to keep
    std::string profile;  // empty when none was named
    bool update = false;  // takes the newest release, whatever is in use
    InstallSource source = InstallSource::nvidia;
};

// The exact releases for a pin. Those of NVIDIA come with their files for each platform.
LockFile make_lock(const Context& context, const LockRequest& request, const Reporter& reporter);

}  // namespace cudaenv
