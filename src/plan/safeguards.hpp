#pragma once

#include "core/choice.hpp"
#include "plan/wanted.hpp"

namespace cudaenv {

// What the steps that install into one environment have in common.
struct Installation {
    std::string environment;  // as a step names it
    std::string interpreter;
    Version python;
    std::string day;                     // up to which packages are taken; empty for today
    Strings undated;                     // packages to which that does not apply
    bool may_meet_other_builds = false;  // of a framework: in the environment, or on a further index
    bool has_toolkit = false;
    Settings build_variables;
    Path build_folder;  // for what is compiled. It differs with the framework's build, the CUDA and the GPU

    bool is_too_old_for_uv() const { return python < Version{3, 6}; }
};

// What each step tells uv, so that none replaces a chosen build or takes a release that breaks it.
struct Safeguards {
    Strings kept;             // requirements: the builds, and the ceilings
    std::string overrides;    // of what a local package or a dependency asks for, which no copy of a file can change
    std::string uv_settings;  // for a uv.toml. Both may be empty
};
Safeguards safeguards_for(const Knowledge& knowledge, const Project& project, const Decision& decision,
                          const Fitter& fitter, const Installation& at, const std::vector<Wanted>& all);

}  // namespace cudaenv
