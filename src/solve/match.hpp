#pragma once

#include "knowledge/needs.hpp"
#include "util/error.hpp"

namespace cudaenv {

// What one requirement, or several together, need.
struct Match {
    std::string title;          // such as "TensorFlow 1.4.0"
    std::vector<Needs> builds;  // any one will do, and the first is the answer; empty when there is no GPU build
    Versions safest;
    std::string python;  // such as "3.8 to 3.12"; may be empty
    Strings notes;
    Strings guesses;                              // what it rests on, beside the files that install the project
    std::map<Version, std::string> pip_commands;  // by the build's CUDA, where pip must be told which build to get
    std::map<Version, Problems> problems;         // of each build with the machine, likewise
    bool is_environment = false;                  // it was read from a Python environment's files
    bool plain_is_cpu = false;                    // a plain `pip install` gets none of the builds

    // Joins the title to what a build needs.
    const char* verb_for(const Needs& build) const {
        return !build.brings_own_cuda ? "needs" : plain_is_cpu ? "has a separate build with" : "brings its own";
    }
};

}  // namespace cudaenv
