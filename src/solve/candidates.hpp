#pragma once

#include "solve/constraints.hpp"
#include "solve/resolver.hpp"

namespace cudaenv {

// The parts of the machine, as packages with one candidate each. The hardest to change is first.
inline constexpr std::array<const char*, 3> machine_packages{"system", "GPU", "driver"};

// What one part of the machine has against a candidate.
struct Misfit {
    std::string part;
    Problem problem;
};

// One way to have a package.
struct Candidate {
    Version version;             // empty for "not installed". It may end in last_release
    const Value* row = nullptr;  // none for a release that the tables lack
    Version cuda;                // of a framework's build
    Version cudnn;
    Version cudnn_below;    // the first that pip might take, and that has dropped one of the GPUs
    bool is_known = true;   // else it is only taken to be like the releases beside it
    bool is_plain = false;  // what a plain `pip install` gets
    bool brings_own_cuda = false;
    std::vector<Condition> needs;
    std::vector<Misfit> misfits;

    Problems problems() const;
    // Whether a row of registry/frameworks/ is about this release, installed in this way.
    bool is_in(const Value& other_row) const;
};

struct PackageOptions {
    std::string name;
    std::vector<Candidate> candidates;  // best first
    const Value* framework = nullptr;   // if it is one
    Statement named_by;                 // the line that most surely asks for it
    bool names_build = false;
    bool is_held = false;    // the environment that is planned for has it already
    bool is_series = false;  // a candidate stands for all the releases that start with it

    bool is_dependent() const { return framework == nullptr && !named_by.requirement.package.empty(); }
    bool meets(const Candidate& candidate, const Condition& condition) const;
    CandidateSet meeting(const Condition& condition) const;
    // Such as "PyTorch 2.4".
    std::string title(const Candidate& candidate) const {
        return candidate.version[0] == last_release ? name : name + " " + release_text(candidate.version);
    }
};

// All that the constraints bear on, in the order in which they get their best candidate: those that need a framework,
// the frameworks, CUDA, cuDNN, Python and the machine.
std::vector<PackageOptions> packages_for(const Knowledge& knowledge, const Demands& demands, const Question& question);

}  // namespace cudaenv
