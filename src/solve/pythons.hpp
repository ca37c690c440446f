#pragma once

#include "solve/resolution.hpp"

namespace cudaenv {

// All the Pythons with which the answer stays the same, best first. Best is one that the project names, and then the
// newest for which the packages of the project's time had wheels. Empty for a project with no Python.
std::vector<Version> pythons_for_answer(const Knowledge& knowledge, const Project& project,
                                        const Resolution& resolution);

}  // namespace cudaenv
