#pragma once

#include "solve/decide.hpp"
#include "solve/resolution.hpp"

namespace cudaenv {

// What gets exactly one framework's chosen build.
struct Wheels {
    std::vector<ChosenPackage> packages;  // the framework first; empty when cudaenv cannot name that build
    std::vector<ChosenPackage> if_needed;
    Strings ceilings;  // that its metadata lacks
    Strings ceilings_to_build;
    std::string pip_options;
    std::string released;  // the day of the latest; may be empty

    // Empty when pip is not what installs it.
    std::string pip_command() const;
};
Wheels wheels_for(const Knowledge& knowledge, const Resolution& resolution, const Question& question,
                  const Picks& chosen, std::size_t framework);

std::string pip_install(const Strings& requirements);
// Such as "nvidia-cudnn-cu12<9.11". Empty when pip cannot take a cuDNN that has dropped one of the GPUs.
std::string cudnn_ceiling(const Candidate& build);

}  // namespace cudaenv
