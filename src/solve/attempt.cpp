#include "solve/attempt.hpp"

#include "solve/breaking_pins.hpp"
#include "solve/frameworks.hpp"
#include "solve/preferences.hpp"
#include "solve/python_needs.hpp"
#include "solve/report.hpp"
#include "solve/review.hpp"

namespace cudaenv {
namespace {

// Those of the project's lines whose chosen release calls nvcc while it runs.
Statements chosen_nvcc_callers(const Knowledge& knowledge, const Resolution& resolution) {
    Statements callers = resolution.demands.nvcc_callers;
    std::erase_if(callers, [&](const Statement& statement) {
        const std::string& name = statement.requirement.package;
        const std::size_t package = resolution.index_of(name);
        const bool is_resolved = package < resolution.packages.size();
        const Version release = is_resolved ? resolution.in(resolution.answer(), package).version : Version();
        return std::ranges::none_of(knowledge.rows("packages", "calls_nvcc"), [&](const Value& row) {
            return row.text("package") == name && (!is_resolved || (!release.empty() && covers_release(row, release)));
        });
    });
    return callers;
}

// The active environment settles a framework only as a whole, and only with a build that runs.
bool must_leave_environment(const Resolution& resolution) {
    const auto is_of_it = [&](std::size_t rule) {
        return resolution.reasons[rule].rank.authority == Authority::active_environment;
    };
    return std::ranges::any_of(resolution.outcome.unmet, is_of_it) ||
           (std::ranges::any_of(resolution.outcome.kept, is_of_it) && resolution.badness(resolution.answer()) > 0);
}

// For one choice of optional groups.
Attempt attempt(const Knowledge& tables, Demands demands, const Question& question) {
    Learned learned = learn_unknown_releases(tables, demands, question);
    const Knowledge& knowledge = learned.knowledge ? *learned.knowledge : tables;
    Resolution resolution(knowledge, std::move(demands), question);
    if (must_leave_environment(resolution)) {
        Demands left = resolution.demands;
        std::erase_if(left.constraints,
                      [](const Constraint& line) { return line.rank.authority == Authority::active_environment; });
        resolution = Resolution(knowledge, std::move(left), question);
    }
    const Statements callers =
        question.compiles.value_or(true) ? chosen_nvcc_callers(knowledge, resolution) : Statements();
    const Statements unbuilt =
        question.compiles.value_or(true) ? extensions_without_wheels(knowledge, resolution, question) : Statements();
    if ((!callers.empty() || !unbuilt.empty()) && !resolution.demands.compiles) {
        Demands with_toolkit = resolution.demands;
        append(with_toolkit.compiled, unbuilt);
        with_toolkit.compiles = true;
        resolution = Resolution(knowledge, std::move(with_toolkit), question);
    }
    prefer_easier_build(knowledge, question, resolution);
    return {std::move(learned), std::move(resolution), callers};
}

Attempt resolve_best_groups(const Knowledge& knowledge, const Project& project, const Question& question) {
    const auto merit = [](const Resolution& made) {
        const auto losses = std::ranges::count_if(made.outcome.unmet, [&](std::size_t rule) {
            const Resolution::Reason& reason = made.reasons[rule];
            return reason.line != nullptr && !reason.is_fallback && reason.rank.authority == Authority::install_file;
        });
        const Version cuda = made.in(made.answer(), cuda_package).version;
        return std::tuple(!cuda.empty(), -made.badness(made.answer()), -losses, cuda);
    };
    std::optional<Attempt> best;
    for (const auto& groups : groups_to_try(project, question)) {
        Attempt made = attempt(knowledge, constrain(knowledge, project, question, groups), question);
        if (!best || merit(made.resolution) > merit(best->resolution)) best = std::move(made);
    }
    return std::move(best).value();
}

}  // namespace

Attempt attempt_answer(const Knowledge& tables, const Project& project, const Question& question) {
    Attempt made = resolve_best_groups(tables, project, question);
    auto& [learned, resolution, nvcc_callers, decision] = made;
    const Knowledge& knowledge = learned.knowledge ? *learned.knowledge : tables;
    decision = report_answer(knowledge, project, resolution, question);
    try {
        review_decision(knowledge, project, question, resolution, nvcc_callers, decision);
    } catch (const Error& error) {
        Problem problem = error.problem();
        append(problem.facts, learned.notes);
        append(problem.facts, learned.failures);
        throw Error(problem, error.status());
    }
    if (!decision.cuda.empty()) append(decision.problems, breaking_pins(knowledge, project, resolution, question));
    append(decision.match.notes, learned.notes);
    append(decision.match.notes, learned.failures);
    append(decision.match.guesses, learned.guesses);
    return made;
}

}  // namespace cudaenv
