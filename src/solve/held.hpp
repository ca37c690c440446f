#pragma once

#include "solve/constraints.hpp"

namespace cudaenv {

// What a Python environment holds already.

// As pip shows it, such as 2.4.0+cu121. Empty when it is not installed.
std::string held_version(const Environment& environment, const std::string& package);

// Adds lines for what the question's environment holds. That of --for outranks the project, and so does the active one
// in a folder that says nothing. Else the active one is only preferred, and only for a framework that is left open.
void add_environment(const Knowledge& knowledge, const Project& project, const Question& question, Demands& demands);

}  // namespace cudaenv
