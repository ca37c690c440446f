#pragma once

#include "plan/step.hpp"
#include "select/context.hpp"

namespace cudaenv {

// The programs that steps run, each as a step names it.
struct Tools {
    std::string uv;
    std::optional<Step> getting_uv;  // when it is not here, and conda or pip can get it into the store
    bool has_uv = false;
    std::string conda;  // micromamba, mamba or conda; empty for none
    bool is_micromamba = false;
    bool uv_downloads_pythons = true;
    bool needs_pip_settings = false;  // the user has told pip something that uv would not know
    bool has_more_indexes = false;

    // Makes a conda environment from conda-forge.
    Strings conda_create(const std::string& folder, const Strings& specs) const;
};

Tools find_tools(const Context& context);

}  // namespace cudaenv
