#pragma once

#include "knowledge/needs.hpp"
#include "solve/constraints.hpp"

namespace cudaenv {

// What one requirement, or several together, need.
struct Match {
    std::string title;          // such as "TensorFlow 1.4.0"
    std::vector<Needs> builds;  // any one will do, and the first is the answer; empty when there is no GPU build
    Versions safest;
    std::string python;  // such as "3.8 to 3.12"; may be empty
    Strings notes;
    Strings routine_notes;                        // those of them that a plan follows by itself
    Strings guesses;                              // what it rests on, beside the files that install the project
    std::map<Version, std::string> pip_commands;  // by the build's CUDA, where pip must be told which build to get
    std::map<Version, Problems> problems;         // of each build with the machine, likewise
    bool is_environment = false;                  // it was read from a Python environment's files
    bool plain_is_cpu = false;                    // a plain `pip install` gets none of the builds
    Strings nvcc_callers;                         // the packages that call nvcc while they run

    // Joins the title to what a build needs.
    const char* verb_for(const Needs& build) const {
        return !build.brings_own_cuda || !nvcc_callers.empty() ? "needs"
               : plain_is_cpu                                  ? "has a separate build with"
                                                               : "brings its own";
    }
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

// A framework, or a package that must be of the same build.
struct ChosenPackage {
    enum class Source { pip, conda, environment };
    std::string name;         // pip's
    std::string version;      // as pip will show it: 1.9.0+cu111, or 2.4.0 from the user's index
    std::string requirement;  // gets exactly that, such as jax[cuda12]==0.4.30
    std::string index;        // the address of its maker's index, up to the build's folder; empty for the user's
    std::string framework;    // as registry/ calls it
    Source source = Source::pip;
    std::string replacing;  // as `requirement`, for a pip that may hold another build of that release; may be empty
};

// What a Python environment needs for a decision.
struct PythonNeeds {
    std::vector<Version> pythons;  // all that the project and the packages allow, best first
    std::vector<ChosenPackage> packages;
    std::vector<ChosenPackage> if_needed;  // of the same build, and not asked for: another package may bring them in
    Strings ceilings;                      // requirements that keep the packages working, such as numpy<2
    Strings build_tools;                   // requirements that must be there before anything is compiled
    Strings compiled;  // the names of the project's requirements that are built against the framework
    std::map<std::string, std::string> wheel_pages;  // by package: where its makers have wheels for this build
    std::map<std::string, std::string> repinned;  // by package of `compiled`: what takes the place of an overruled line
    Strings idle;          // the names of frameworks' packages that the project asks for, and never imports
    std::string released;  // the day on which the latest of `packages` came out; may be empty
    bool is_open = false;  // nothing dates the project, so the newest releases were taken
};

struct Decision {
    Match match;     // the chosen releases, with all their builds that the project allows
    Version cuda;    // empty when there is nothing to go on
    Version cudnn;   // the least that will do; empty when none need be selected
    Version python;  // empty when no Python package is known
    bool compiles = false;
    bool needs_libraries = false;    // something loads CUDA from outside its Python environment
    bool has_own_cuda = false;       // something brings its own
    Strings pip;                     // a command for each framework that has one
    std::string build_tools;         // a command for what pip needs before it compiles; may be empty
    bool needs_pip_command = false;  // the project's own files lead to another build
    Strings groups;                  // the optional ones that were counted in
    Problems problems;               // with the machine, and doubts about the packages
    std::vector<CitedLine> evidence;
    PythonNeeds needs;
    Strings architectures;      // what to build for, as TORCH_CUDA_ARCH_LIST has them; empty when no GPU is known
    bool has_own_nvcc = false;  // its conda or pixi environment brings one
    Strings way_out;            // when it cannot run: the values of --with for the nearest answer that can

    bool can_run() const { return !cuda.empty() && !holds_error(problems); }
    bool needs_toolkit() const { return (compiles && !has_own_nvcc) || needs_libraries; }
    // It depends on nothing that is installed.
    Choice pin(const Knowledge& knowledge) const;
};

// Among what the project allows, the newest that runs on the machine. A release that the tables lack is looked up in
// the question's index. Throws when lines that install the project
// conflict, unless one is there to overrule the other.
Decision decide(const Knowledge& tables, const Project& project, const Question& question);

}  // namespace cudaenv
