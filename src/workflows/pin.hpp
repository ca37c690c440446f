// The one place that writes a project's .cuda-version and its lock.
#pragma once

#include "install/sources.hpp"
#include "select/request.hpp"
#include "util/reporter.hpp"

namespace cudaenv {

// What write_pin() would replace. Throws when it cannot be understood.
std::optional<Choice> pinned_choice(const Context& context, const Path& file);
// The comments and unknown keys of the file stay.
void write_pin(const Context& context, const Path& file, const Choice& choice);
// False when there was none.
bool remove_pin(const Path& file);

// Locks the nearest pin, and returns the lock's path with what it says. `profile` may be empty.
std::pair<Path, LockFile> write_lock(const Context& context, InstallSource source, const std::string& profile,
                                     bool update, const Reporter& reporter);

// A warning, when something that ranks higher than `origin` decides here all the same.
Problems outranking_choice(const Context& context, Origin origin);

}  // namespace cudaenv
