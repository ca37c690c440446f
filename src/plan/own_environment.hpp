#pragma once

#include "python/environment.hpp"

namespace cudaenv {

inline constexpr const char* environment_name = ".venv";

// What `sync` has done to an environment, so that it can go on after a failure and does nothing twice.
struct SyncRecord {
    std::string made_for;         // stands for its Python and its frameworks; empty until it has been made
    Strings done;                 // a mark for each step
    Strings contents;             // its packages and other files after the last step, sorted
    bool has_additions = false;   // some of those are the user's
    std::string working_imports;  // stands for those of the project that were last found to work
};

// A project's environment, as it is now.
struct EnvironmentState {
    Path folder;
    Path work_folder;
    bool exists = false;
    bool is_own = false;  // `sync` made it
    bool was_moved = false;
    SyncRecord record;

    bool has_users_additions() const;
    // Of what `sync` left in it.
    bool lacks_something() const;
    void save();
};

// The record of an environment that `sync` made lies in it. That of any other lies in `work_folder`.
EnvironmentState state_of_environment(const Path& folder, const Path& work_folder);
// Before and after the folder is made. After a kill in between, it counts as cudaenv's while it holds no package.
void announce_environment(const EnvironmentState& state);
void claim_environment(EnvironmentState& state);

}  // namespace cudaenv
