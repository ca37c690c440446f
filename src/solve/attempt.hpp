#pragma once

#include "solve/decide.hpp"
#include "solve/resolution.hpp"
#include "solve/unknown_releases.hpp"

namespace cudaenv {

// The answer to one question, with all that led to it. It has no way out yet.
struct Attempt {
    Learned learned;  // the resolution points into its rows
    Resolution resolution;
    Statements nvcc_callers;
    Decision decision;
};

// Throws as decide() does.
Attempt attempt_answer(const Knowledge& tables, const Project& project, const Question& question);

}  // namespace cudaenv
