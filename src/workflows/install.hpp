#pragma once

#include "install/plan.hpp"

namespace cudaenv {

// The lock beside the request's pin, if it agrees with it. Throws when one is required and there is none.
std::optional<LockFile> lock_for(const Request& request, bool required);

InstallRequest with_options(const Context& context, InstallRequest request, const InstallOptions& options);

struct InstallReport {
    InstallPlan plan;
    std::optional<Toolkit> toolkit;  // if one was installed
    int status = exit_status::done;  // a failure has gone to the reporter
};

// Shows the plan, and unless it is a dry run asks for consent and carries it out.
InstallReport install_with_consent(Context& context, const InstallPlan& plan, const InstallOptions& options,
                                   const Reporter& reporter);

}  // namespace cudaenv
