#pragma once

#include "cli/machine_options.hpp"
#include "project/own_install.hpp"
#include "solve/solve.hpp"

namespace cudaenv {

// What `match` and `sync` share.

// --build, --no-build, --extra, --gpu and --driver, then `more`.
std::vector<Option> deciding_options(const std::vector<Option>& more);
Question read_question(const Context& context, const Arguments& arguments);

struct ProjectDecision {
    Path folder;
    std::optional<Request> pinned;  // by the project's own pin
    Decision decision;
    OwnInstall own_install;
};
// It warns of files that cannot be read, and of a pin that the others disagree with.
ProjectDecision decide_folder(const Context& context, const std::string& folder, Question question);

// The keys choice, evidence, problems and notes.
Value json_of(const Decision& decision);
void print_decision(const Decision& decision);

// For a folder whose files name no CUDA.
Error nothing_to_go_on(const Context& context, const ProjectDecision& project, const Driver& driver);

}  // namespace cudaenv
