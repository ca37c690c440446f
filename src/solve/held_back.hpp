#pragma once

#include "solve/resolution.hpp"

namespace cudaenv {

// The releases of a package that the project allows, newest first. A line that the chosen one breaks has been given up.
std::vector<const Candidate*> allowed_releases(const Resolution& resolution, const Picks& chosen, std::size_t index);

// For a package such as vLLM, whose newest release would bring another release of the framework: the one to ask for.
// Empty where pip will find the right one by itself.
Version release_to_hold(const Resolution& resolution, const Picks& chosen, std::size_t framework, std::size_t at);

}  // namespace cudaenv
