#pragma once

#include "solve/decide.hpp"
#include "solve/resolution.hpp"

namespace cudaenv {

// Those of the project's packages that pip must compile, since their makers have no wheel for the chosen build.
Statements extensions_without_wheels(const Knowledge& knowledge, const Resolution& resolution,
                                     const Question& question);

// Adds the packages, what building needs, and the pip commands for both. The decision has its CUDA and its Pythons.
void add_python_needs(const Knowledge& knowledge, const Resolution& resolution, const Question& question,
                      Decision& decision);

}  // namespace cudaenv
