#pragma once

#include "shell/shell.hpp"
#include "util/error.hpp"

namespace cudaenv {

// The profile of the PowerShell that started this process; all of them if none did.
Paths wanted_powershell_profiles(const Surroundings& surroundings);

// A warning, if the execution policy keeps PowerShell from running this profile.
Problems blocked_profile(const Path& profile);

// The files that this shell reads when it starts: none for cmd, and one for each edition of PowerShell.
Paths startup_files(const Surroundings& surroundings, const Shell& shell);

}  // namespace cudaenv
