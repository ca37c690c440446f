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

// False when there is nothing to do.
bool show_install(const Context& context, const InstallPlan& plan, const InstallOptions& options,
                  const Reporter& reporter);

// Something that needs a yes, and the flag that gives it.
struct Consent {
    std::string deed;
    std::string flag;
};
std::vector<Consent> consents_for(const InstallPlan& plan, const InstallOptions& options);
// One question for them all. Throws unless the answer is yes.
void require_consent(const std::vector<Consent>& consents, const Reporter& reporter);

// Returns the toolkit, if one was installed.
std::optional<Toolkit> install_as_shown(Context& context, const InstallPlan& plan, const InstallOptions& options,
                                        const Reporter& reporter);

// All of the above: shows the plan, and unless it is a dry run asks for consent and carries it out.
InstallReport install_with_consent(Context& context, const InstallPlan& plan, const InstallOptions& options,
                                   const Reporter& reporter);

}  // namespace cudaenv
