// The resolver against a search that tries everything.
#include "solve/resolver.hpp"
#include "catch.hpp"
#include "dice.hpp"

namespace cudaenv {
namespace {

struct Puzzle {
    std::vector<std::size_t> counts;
    std::vector<Rule> rules;

    // Written apart from Rule::holds_for, so that a fault there shows.
    bool meets(const Picks& picks, const RuleList& chosen) const {
        for (const auto number : chosen) {
            const Rule& rule = rules[number];
            for (const auto& one : rule.cases) {
                if (one.when.test(picks[rule.from]) && !one.then.test(picks[rule.to])) return false;
            }
        }
        return true;
    }

    // Counts through all picks, best first.
    std::optional<Picks> best_by_trying_all(const RuleList& chosen) const {
        for (Picks picks(counts.size()); picks.front() < counts.front();) {
            if (meets(picks, chosen)) return picks;
            std::size_t at = picks.size() - 1;
            while (++picks[at] == counts[at] && at > 0) picks[at--] = 0;
        }
        return std::nullopt;
    }
};

Puzzle random_puzzle(Dice& dice) {
    Puzzle puzzle;
    for (auto packages = 2 + dice.below(4); packages > 0; --packages) puzzle.counts.push_back(1 + dice.below(4));
    for (auto rules = 1 + dice.below(9); rules > 0; --rules) {
        Rule rule{dice.below(puzzle.counts.size()), dice.below(puzzle.counts.size())};
        for (auto cases = 1 + dice.below(3); cases > 0; --cases)
            rule.cases.push_back({dice.below(16), dice.below(16) | dice.below(16)});
        puzzle.rules.push_back(rule);
    }
    return puzzle;
}

RuleList joined(RuleList rules, std::size_t more) {
    rules.push_back(more);
    return rules;
}

void check_conflict(const Puzzle& puzzle, const RuleList& causes, std::size_t unmet) {
    CHECK_FALSE(puzzle.best_by_trying_all(joined(causes, unmet)));
    for (const auto cause : causes) {
        RuleList fewer = causes;
        std::erase(fewer, cause);
        CHECK(cause < unmet);
        CHECK(puzzle.best_by_trying_all(joined(fewer, unmet)));
    }
}

}  // namespace

TEST_CASE("the resolver finds the best solution exactly when there is one, and a conflict has no idle rule") {
    constexpr unsigned seeds = 1500;
    unsigned solvable = 0;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed);
        Dice dice(seed);
        const Puzzle puzzle = random_puzzle(dice);
        Resolver resolver(puzzle.counts);
        RuleList all;
        RuleList kept;
        for (const auto& rule : puzzle.rules) {
            all.push_back(resolver.add(rule));
            if (puzzle.best_by_trying_all(joined(kept, all.back()))) kept.push_back(all.back());
        }
        const auto found = resolver.solve(all);
        REQUIRE(found == puzzle.best_by_trying_all(all));
        if (found) ++solvable;

        const Resolver::Outcome outcome = resolver.resolve(all);
        REQUIRE(outcome.kept == kept);
        CHECK(outcome.best.back() == puzzle.best_by_trying_all(kept));
        for (const auto unmet : outcome.unmet) check_conflict(puzzle, resolver.conflict(kept, unmet), unmet);
    }
    // Both kinds must be common, or the test shows little.
    CHECK(solvable > seeds / 5);
    CHECK(solvable < seeds - seeds / 5);
}

}  // namespace cudaenv
