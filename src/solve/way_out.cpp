#include "solve/way_out.hpp"

#include "machine/fit.hpp"
#include "solve/frameworks.hpp"
#include "solve/wheels.hpp"

namespace cudaenv {
namespace {

// The same release first, then the first later one, and then the last earlier one. Those that run with a warning come
// after all others, and only in place of one that does not run at all.
std::vector<std::size_t> releases_that_run(const PackageOptions& package, const Candidate& chosen) {
    const Version& release = chosen.version;
    const Version rewrite = version_in(*package.framework, "rewritten_in");
    std::vector<std::size_t> running;
    for (std::size_t at = 1; at < package.candidates.size(); ++at) {
        const Candidate& other = package.candidates[at];
        const bool is_better =
            other.misfits.empty() || (holds_error(chosen.problems()) && !holds_error(other.problems()));
        if (is_better && !other.row->flag("only_if_named") && (other.version < rewrite) == (release < rewrite))
            running.push_back(at);
    }
    std::ranges::stable_sort(running, {}, [&](std::size_t at) {
        const Version series = package.candidates[at].version.first(2);
        return std::tuple(!package.candidates[at].misfits.empty(), package.candidates[at].version != release,
                          series < release.first(2) ? Version{last_release} : series);
    });
    return running;
}

// Those that were kept, without the lines on this framework and on the packages that change with it.
RuleList rules_without(Resolution& resolution, std::size_t framework) {
    const PackageOptions& package = resolution.packages[framework];
    RuleList rules = resolution.outcome.kept;
    std::erase_if(rules, [&](std::size_t rule) {
        const Constraint* line = resolution.reasons[rule].line;
        if (line == nullptr)
            return resolution.reasons[rule].rank != Rank() &&
                   resolution.reasons[rule].rank.topic != Rank::Topic::doubtful;
        return !line->is_hard || line->framework == nullptr || line->package == package.name ||
               holds(package.framework->texts("same_index"), line->package);
    });
    for (const auto other : resolution.from_same_index(resolution.answer(), framework)) {
        CandidateSet known;
        const auto& releases = resolution.packages[other].candidates;
        for (std::size_t at = 1; at < releases.size(); ++at) known[at] = releases[at].is_known;
        rules.push_back(resolution.insist_on(other, known));
    }
    return rules;
}

std::optional<Fix> other_makers_build(const Knowledge& knowledge, const Question& question,
                                      const std::string& framework, const Version& release) {
    for (const Value* row : rows_about(knowledge, "other_build", framework)) {
        const Version cuda = version_in(*row, "cuda");
        const auto misfits = [&](const Gpu& gpu) {
            return listed_code_misfit(knowledge, "", *row, gpu, cuda).has_value();
        };
        if (!covers_release(*row, release) || std::ranges::any_of(question.driver.gpus, misfits) ||
            row->text_or("processor", processor_of(question.platform)) != processor_of(question.platform))
            continue;
        const bool is_for_here = row->text_or("system", question.system().name) == question.system().name;
        return by_hand(fmt::format("change to {}, on Python {}{}{}", row->text("title"), row->text("python"),
                                   is_for_here ? "" : " in WSL 2",
                                   driver_misfit(knowledge, question.driver, cuda)
                                       ? fmt::format(", with a driver for CUDA {}", cuda)
                                       : ""),
                       row->texts("commands"));
    }
    return std::nullopt;
}

}  // namespace

std::optional<Fix> way_out(const Knowledge& knowledge, Resolution& resolution, const Question& question,
                           std::size_t framework) {
    const PackageOptions& package = resolution.packages[framework];
    const Candidate& chosen = resolution.in(resolution.answer(), framework);
    RuleList rules = rules_without(resolution, framework);
    rules.emplace_back();
    std::optional<Fix> other_build;
    if (std::ranges::count(chosen.misfits, "GPU", &Misfit::part) > 0)
        other_build = other_makers_build(knowledge, question, package.name, chosen.version);
    for (const auto at : releases_that_run(package, chosen)) {
        if (other_build && !package.candidates[at].misfits.empty()) break;
        rules.back() = resolution.insist_on(framework, CandidateSet().set(at));
        const auto picks = resolution.resolver.solve(rules);
        if (!picks) continue;
        const Candidate& nearest = package.candidates[at];
        const std::string pip = wheels_for(knowledge, resolution, question, *picks, framework).pip_command();
        return by_hand(fmt::format("change to {} with CUDA {}, the nearest that {}", package.title(nearest),
                                   nearest.cuda, nearest.misfits.empty() ? "runs" : "may run"),
                       pip.empty() ? Strings() : Strings{pip});
    }
    return other_build;
}

}  // namespace cudaenv
