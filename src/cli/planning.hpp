#pragma once

#include "workflows/project_decision.hpp"

namespace cudaenv {

// How `match` and `sync` show a project's plan.

// The decision's keys, with `steps` and `instead`.
Value json_of_plan(const Context& context, const ProjectDecision& decided, const ProjectPlan& plan);
// Its Python and its date, its notes and guesses, and its warnings.
void print_plan_remarks(const ProjectPlan& plan, bool as_json);
// Each as a command, with a `cd` first where that is needed.
Strings commands_to_type(const Context& context, const Project& project, const ProjectPlan& plan, const Steps& steps);

}  // namespace cudaenv
