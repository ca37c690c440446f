#pragma once

#include "python/environment.hpp"

namespace cudaenv {

inline constexpr const char* environment_name = ".venv";

// What `sync` has done to an environment, so that it can go on after a failure and does nothing twice.
struct SyncRecord {
    std::string made_for;         // stands for its Python and its frameworks; empty until it has been made
    Strings done;                 // a mark for each step
    std::string packages;         // stands for what it held after the last step
    std::string working_imports;  // stands for those of the project that were last found to work
};

// A project's environment, as it is now.
struct EnvironmentState {
    Path folder;
    Path record_file;
    bool exists = false;
    bool is_own = false;  // `sync` made it
    SyncRecord record;

    // Whether it holds the packages that `sync` left in it, and no others.
    bool is_unchanged() const;
    void save();
};

// The record of an environment that `sync` made lies in it. That of any other lies in `work_folder`.
EnvironmentState state_of_environment(const Path& folder, const Path& work_folder);
// After the folder has been made.
void claim_environment(EnvironmentState& state);

}  // namespace cudaenv
