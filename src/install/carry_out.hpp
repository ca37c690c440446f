#pragma once

#include "install/plan.hpp"

namespace cudaenv {

// Throws when the disk is too small for the downloads and what they unpack to.
void check_free_space(const Context& context, const std::vector<Download>& downloads);

void carry_out(Context& context, const InstallPlan& plan);
// Leaves a folder that works as CUDAENV_MIRROR.
void fill_mirror(const Context& context, const InstallPlan& plan, const Path& folder);

}  // namespace cudaenv
