#pragma once

#include "project/project.hpp"
#include "solve/decide.hpp"
#include "verify/verify.hpp"
#include "workflows/install.hpp"

namespace cudaenv {

struct ProjectDecision {
    Path folder;
    Question question;
    std::optional<Request> pinned;  // by the project's own pin
    Decision decision;
    OwnInstall own_install;
};
// It warns of files that cannot be read, and of a pin that the others disagree with.
ProjectDecision decide_folder(const Context& context, const std::string& folder, Question question,
                              const Reporter& reporter);

// For a folder whose files name no CUDA.
Error nothing_to_go_on(const Context& context, const ProjectDecision& project);

struct SyncOptions : InstallOptions {
    bool for_another_machine = false;  // the question's driver was described, and is not this machine's
};

struct SyncPlan {
    Request request;                     // the project's pin, or the one to write
    std::optional<InstallPlan> install;  // none when the pin selects no toolkit
};
// It changes nothing. Throws when the project cannot be served.
SyncPlan plan_sync(const Context& context, const ProjectDecision& project, const SyncOptions& options,
                   const Reporter& reporter);

// As far as it got.
struct SyncReport {
    std::optional<InstallReport> install;
    Path pin;
    std::optional<Report> verify;
    Strings advice;  // on the commands below
    Strings next_commands;
    int status = exit_status::done;
};
// Installs, writes the pin and verifies. A failure goes to the reporter.
SyncReport carry_out_sync(Context& context, const ProjectDecision& project, const SyncPlan& plan,
                          const SyncOptions& options, const Reporter& reporter);

}  // namespace cudaenv
