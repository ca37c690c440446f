#pragma once

#include "install/plan.hpp"

namespace cudaenv {

// Adds the GCC that the request names, asks for, or needs. The plan must have its toolkit already.
void plan_host_compiler(const Context& context, const InstallRequest& request, InstallPlan& plan);

}  // namespace cudaenv
