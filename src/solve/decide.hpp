#pragma once

#include "solve/frameworks.hpp"

namespace cudaenv {

struct Question {
    std::optional<bool> compiles;  // overrules the project's files
    Strings extras;
    Driver driver;  // with no versions and no GPU, it rules nothing out
    const System* system = &this_system;
    std::optional<Statement> pin;  // `cuda-version=X`, which outranks every file
};

// A line that counted, or that lost.
struct CitedLine {
    std::string file;  // empty for what was typed
    std::size_t line = 0;
    std::string text;
    std::string lost_to;  // the place of the line that won
    bool lost_to_pin = false;

    std::string place() const { return fmt::format("{}, line {}", file, line); }
    bool operator==(const CitedLine&) const = default;
};

struct Decision {
    Match match;                         // the chosen releases, with all their builds that the project allows
    std::vector<FrameworkBuild> builds;  // those builds, one by one
    Version cuda;                        // empty when there is nothing to go on
    Version cudnn;                       // the least that will do; empty when none need be selected
    bool compiles = false;
    bool needs_libraries = false;    // something loads CUDA from outside its Python environment
    bool has_own_cuda = false;       // something brings its own
    Strings pip;                     // a command for each framework that has one
    bool needs_pip_command = false;  // the project's own files lead to another build
    Strings groups;                  // the optional ones that were counted in
    Problems problems;               // with the machine
    std::vector<CitedLine> evidence;

    bool can_run() const;
    bool needs_toolkit() const { return compiles || needs_libraries; }
    // It depends on nothing that is installed.
    Choice pin(const Knowledge& knowledge) const;
};

// Among what the project allows, the newest that runs on the machine. Requirements that were typed or given as files
// must all be met, or it throws; in a folder the stronger file wins.
Decision decide(const Knowledge& knowledge, const Project& project, const Question& question);

}  // namespace cudaenv
