#pragma once

#include "core/lock_file.hpp"
#include "select/context.hpp"

namespace cudaenv {

struct LockRequest {
    Choice pin;
    LockFile earlier;     // empty when there is none to keep
    std::string profile;  // empty when none was named
    bool update = false;  // takes the newest release, whatever is in use
};

// The exact releases for a pin, with their files for each platform.
LockFile make_lock(const Context& context, const LockRequest& request);

}  // namespace cudaenv
