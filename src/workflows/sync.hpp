#pragma once

#include "workflows/install.hpp"
#include "workflows/project_environment.hpp"

namespace cudaenv {

struct SyncOptions : InstallOptions {
    bool for_another_machine = false;       // the question's driver was described, and is not this machine's
    std::optional<bool> makes_environment;  // with none, a terminal is asked
};

struct SyncPlan {
    Request request;                     // the project's pin, or the one to write
    std::optional<InstallPlan> install;  // none when the pin selects no toolkit
    ProjectPlan steps;
};
// It changes nothing. Throws when the project cannot be served.
SyncPlan plan_sync(const Context& context, const ProjectDecision& decided, const SyncOptions& options,
                   const Reporter& reporter);

// As far as it got.
struct SyncReport {
    std::optional<InstallReport> install;
    Path pin;
    ProjectPlan steps;
    std::optional<EnvironmentReport> environment;
    std::optional<Report> verify;  // through the framework where the environment was made, else of the toolkit
    Steps next;                    // what is left for the user
    int status = exit_status::done;
};
// Asks once, installs, writes the pin, makes the environment and verifies. A failure goes to the reporter,
// which must be one that records in `log`.
SyncReport carry_out_sync(Context& context, const ProjectDecision& decided, const SyncPlan& plan,
                          const SyncOptions& options, SyncLog& log, const Reporter& reporter);

}  // namespace cudaenv
