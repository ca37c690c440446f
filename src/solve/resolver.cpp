#include "solve/resolver.hpp"

#include "platform/host.hpp"
#include "util/error.hpp"

namespace cudaenv {
namespace {

constexpr std::size_t most_comparisons = 20'000'000;

// Takes out the candidates that no choice of the rule's other package would allow. Says whether there were any.
bool apply_rule(const Rule& rule, CandidateSet& from, CandidateSet& to) {
    CandidateSet possible = from;
    CandidateSet free = from;
    CandidateSet wanted;
    for (const auto& [when, then] : rule.cases) {
        if ((when & from).none()) continue;
        free &= ~when;
        wanted |= then;
        if ((then & to).none()) possible &= ~when;
    }
    const bool changes = possible != from || (free.none() && (to & ~wanted).any());
    from = possible;
    if (free.none()) to &= wanted;
    return changes;
}

}  // namespace

bool Rule::holds_for(const Picks& chosen) const {
    return std::ranges::all_of(cases, [&](const Case& one) { return !one.when[chosen[from]] || one.then[chosen[to]]; });
}

Resolver::Resolver(const std::vector<std::size_t>& candidate_counts) {
    for (const auto count : candidate_counts) all_.push_back(~CandidateSet() >> (most_candidates - count));
}

std::size_t Resolver::add(Rule rule) {
    rules_.push_back(std::move(rule));
    return rules_.size() - 1;
}

bool Resolver::strike_out(const RuleList& rules, Choices& left) {
    throw_if_interrupted();
    for (bool changed = true; std::exchange(changed, false);) {
        for (const auto number : rules) {
            const Rule& rule = rules_[number];
            comparisons_ += rule.cases.size();
            if (!apply_rule(rule, left[rule.from], left[rule.to])) continue;
            if (left[rule.from].none() || left[rule.to].none()) return false;
            changed = true;
        }
        if (comparisons_ > most_comparisons)
            throw Error("the lines that speak of CUDA or a framework name too many versions to compare");
    }
    return true;
}

std::optional<Picks> Resolver::search(const RuleList& rules, Choices left) {
    Picks chosen(left.size());
    if (!strike_out(rules, left)) return std::nullopt;
    for (std::size_t package = 0; package < left.size();) {
        while (!left[package][chosen[package]]) ++chosen[package];
        if (left[package].count() == 1) {
            ++package;
            continue;
        }
        Choices trial = left;
        trial[package] = CandidateSet().set(chosen[package]);
        if (auto found = search(rules, std::move(trial))) return found;
        left[package].reset(chosen[package]);
        if (!strike_out(rules, left)) return std::nullopt;
    }
    return chosen;
}

std::optional<Picks> Resolver::solve(const RuleList& rules) {
    return search(rules, all_);
}

Resolver::Outcome Resolver::resolve(const RuleList& ranked) {
    Outcome outcome{.best = {Picks(all_.size())}};
    for (const auto number : ranked) {
        outcome.kept.push_back(number);
        const Picks before = outcome.best.back();
        if (const auto best = rules_[number].holds_for(before) ? before : solve(outcome.kept)) {
            outcome.best.push_back(*best);
        } else {
            outcome.kept.pop_back();
            outcome.unmet.push_back(number);
        }
    }
    return outcome;
}

RuleList Resolver::conflict(RuleList kept, std::size_t unmet) {
    RuleList causes;
    const auto can_meet_first = [&](std::size_t count) {
        RuleList rules{unmet};
        append(rules, causes);
        rules.insert(rules.end(), kept.begin(), kept.begin() + static_cast<std::ptrdiff_t>(count));
        return solve(rules).has_value();
    };
    // The last of the shortest run of rules that fails is a cause. The other causes come before it.
    while (!kept.empty() && can_meet_first(0)) {
        for (std::size_t met = 0; met + 1 < kept.size();) {
            const std::size_t middle = (met + kept.size()) / 2;
            if (can_meet_first(middle)) {
                met = middle;
            } else {
                kept.resize(middle);
            }
        }
        causes.insert(causes.begin(), kept.back());
        kept.pop_back();
    }
    return causes;
}

}  // namespace cudaenv
