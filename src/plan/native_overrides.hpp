#pragma once

#include "project/native_build.hpp"
#include "solve/decide.hpp"

namespace cudaenv {

// What a build's command must add, so that it takes the selected toolkit and builds for this GPU.
struct BuildOverrides {
    Settings settings;  // by FixedValue::setting
    bool as_usr_local_cuda = false;
    Problems warnings;
};

struct BuildSituation {
    const Knowledge& knowledge;
    const Project& project;
    const Question& question;
    const Decision& decision;
    const Variables& variables;  // they tell which compilers and folders this machine has
};

// Behind a script, no setting can be reached.
BuildOverrides override_fixed_values(const BuildSituation& situation, const std::vector<FixedValue>& fixed,
                                     bool reaches_settings);

// The decision's architectures in the spelling of `example`, such as "75", "7.5;8.0" or "-O3 -arch=sm_75".
std::string architectures_like(const std::string& example, const Strings& architectures);

}  // namespace cudaenv
