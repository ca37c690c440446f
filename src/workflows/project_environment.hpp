#pragma once

#include "verify/verify.hpp"
#include "workflows/project_decision.hpp"
#include "workflows/sync_log.hpp"

namespace cudaenv {

struct EnvironmentReport {
    Environment environment;
    Report verify;
    bool is_ready = false;
    std::string verdict;  // a sentence on what was proven
};

// A line for each step, with the place that asks for it.
void show_steps(const ProjectPlan& plan, const Reporter& reporter);
// cudaenv's own on one line, for the question that follows.
void sum_up_steps(const ProjectPlan& plan, const Reporter& reporter);
// The files that the steps name.
void write_stand_ins(const ProjectPlan& plan);

// Carries out those of cudaenv's steps that are not done yet, and verifies through the framework. Throws when one
// fails. `plan` is made anew if the index could not be asked before.
EnvironmentReport make_environment(const Context& context, const ProjectDecision& decided, const Request& request,
                                   ProjectPlan& plan, bool for_another_machine, SyncLog& log, const Reporter& reporter);

}  // namespace cudaenv
