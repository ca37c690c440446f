#pragma once

#include "plan/project_plan.hpp"
#include "plan/survey.hpp"

namespace cudaenv {

// Sets the day up to which loose dependencies are taken: the project's own, but none before its framework and its pins.
void choose_day(const PlanRequest& request, const Survey& survey, bool has_uv, ProjectPlan& plan);

}  // namespace cudaenv
