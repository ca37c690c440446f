#pragma once

#include "solve/decide.hpp"
#include "solve/resolution.hpp"

namespace cudaenv {

// The resolver's answer as versions, builds and commands. It cites no lines.
Decision report_answer(const Knowledge& knowledge, const Project& project, Resolution& resolution,
                       const Question& question);

}  // namespace cudaenv
