#pragma once

#include <bitset>
#include <optional>
#include <vector>

namespace cudaenv {

// The search itself, which knows nothing of CUDA. A package is a number, and so is each of its candidates, best first.

inline constexpr std::size_t most_candidates = 1024;
using CandidateSet = std::bitset<most_candidates>;
// One candidate for each package.
using Picks = std::vector<std::size_t>;
// Rules, by the numbers that `add` gave them.
using RuleList = std::vector<std::size_t>;

// When package `from` is one of a case's `when`, package `to` must be one of its `then`.
struct Rule {
    struct Case {
        CandidateSet when;
        CandidateSet then;
    };
    std::size_t from = 0;
    std::size_t to = 0;
    std::vector<Case> cases;

    bool holds_for(const Picks& chosen) const;
};

// A made-up project could take for ever, so each search throws past a limit on all the work, and after Ctrl-C.
class Resolver {
public:
    explicit Resolver(const std::vector<std::size_t>& candidate_counts);

    std::size_t add(Rule rule);
    const Rule& rule(std::size_t number) const { return rules_[number]; }

    // The best that meets them all. An earlier package's candidate matters more than any later one's.
    std::optional<Picks> solve(const RuleList& rules);

    struct Outcome {
        RuleList kept;
        RuleList unmet;
        std::vector<Picks> best;  // before any rule, and then after each that was kept
    };
    // Takes the rules strongest first, and keeps each that can be met together with those kept so far.
    Outcome resolve(const RuleList& ranked);

    // The strongest of `kept` that rule `unmet` cannot be met with. None of them can be left out.
    RuleList conflict(RuleList kept, std::size_t unmet);

private:
    using Choices = std::vector<CandidateSet>;
    bool strike_out(const RuleList& rules, Choices& left);
    std::optional<Picks> search(const RuleList& rules, Choices left);

    Choices all_;
    std::vector<Rule> rules_;
    std::size_t comparisons_ = 0;
};

}  // namespace cudaenv
