#pragma once

#include "plan/own_environment.hpp"
#include "plan/step.hpp"
#include "select/context.hpp"
#include "solve/decide.hpp"

namespace cudaenv {

// All that comes after the toolkit and the pin.
struct ProjectPlan {
    Steps steps;
    Strings selection;  // for command_of()
    Version python;     // empty for a project with no Python
    std::string day;    // up to which loose dependencies are taken; empty for today
    bool asked_index = true;

    std::optional<EnvironmentState> environment;
    std::string made_for;  // for its record
    Strings activation;    // the command
    Recipe local_packages;
    Path work_folder;
    std::map<Path, std::string> files;  // which the steps name, and which must be written first

    Strings notes;
    Strings guesses;
    Problems warnings;
    std::optional<Problem> obstacle;  // why cudaenv cannot carry the steps out
};

struct PlanRequest {
    const Project& project;
    const Question& question;
    const Decision& decision;
    Choice choice;              // of the project's pin
    bool is_outranked = false;  // by this shell's choice
    std::chrono::seconds index_limit = PackageIndex::usual_limit;
};

// In the store: for the log, and for the files that the steps name.
Path work_folder_of(const Context& context, const Project& project);

// It runs nothing of the project, and changes nothing but the store's cache.
ProjectPlan plan_project(const Context& context, const PlanRequest& request);

}  // namespace cudaenv
