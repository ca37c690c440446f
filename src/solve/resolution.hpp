#pragma once

#include "solve/candidates.hpp"

namespace cudaenv {

// A project's constraints, its packages' needs and the machine, put to the resolver as rules; and what came of it.
class Resolution {
public:
    Resolution(const Knowledge& knowledge, Demands wanted, const Question& question);

    // Why there is a rule.
    struct Reason {
        Rank rank;
        const Constraint* line = nullptr;  // none for a package's own needs, and for the machine
        bool is_fallback = false;          // it asks for less than its line does
        bool gives_way = false;            // to the machine, if only then something runs
    };

    // Reasons point into `demands`.
    Resolution(const Resolution&) = delete;
    Resolution& operator=(const Resolution&) = delete;
    Resolution(Resolution&&) = default;
    Resolution& operator=(Resolution&&) = default;
    ~Resolution() = default;

    Demands demands;
    std::vector<PackageOptions> packages;
    Resolver resolver;
    std::vector<Reason> reasons;  // by the rule's number
    Resolver::Outcome outcome;
    Picks as_written;  // the answer before anything gave way

    const Picks& answer() const { return outcome.best.back(); }
    std::size_t index_of(std::string_view package) const;
    const Candidate& in(const Picks& chosen, std::size_t package) const {
        return packages[package].candidates[chosen[package]];
    }
    const Candidate& in(const Picks& chosen, std::string_view package) const { return in(chosen, index_of(package)); }
    // The indexes of those that are installed.
    std::vector<std::size_t> frameworks(const Picks& chosen) const;
    // Those of the installed packages that must be of the same build as that framework.
    std::vector<std::size_t> from_same_index(const Picks& chosen, std::size_t framework) const;
    // Whether its build is for the CUDA that was chosen. If not, it runs on its own, or on a build of conda's.
    bool shares_cuda(const Picks& chosen, std::size_t framework) const {
        return in(chosen, framework).cuda == in(chosen, cuda_package).version;
    }
    Problems machine_problems(const Picks& chosen) const;
    // 0 for none of those, 1 for warnings, 2 for an error.
    int badness(const Picks& chosen) const;

    // Changes to the best answer in which each package is one of its set, if one keeps all but the `dropped` rules
    // and fits the machine as well.
    bool prefer(const std::vector<std::pair<std::size_t, CandidateSet>>& wanted, const RuleList& dropped = {});
    // To another with which all that was kept still holds.
    void change_python(const Version& series);

    // A further rule, which only the caller uses: that the package be one of these.
    std::size_t insist_on(std::size_t package, const CandidateSet& allowed);

private:
    RuleList ranked() const;
    void add(Rule rule, const Reason& reason);
    void add_needs(std::size_t package);
    void add_line(const Constraint& line, const Condition& condition, bool is_fallback);
    std::size_t find_usual_python();
    void add_lines();
    void add_machine();
    void give_way();

    std::size_t usual_python_ = 0;
};

}  // namespace cudaenv
