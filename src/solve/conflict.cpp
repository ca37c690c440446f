#include "solve/conflict.hpp"

#include "knowledge/libraries.hpp"
#include "solve/frameworks.hpp"
#include "solve/unknown_releases.hpp"
#include "util/secrets.hpp"

#include <set>

namespace cudaenv {
namespace {

// Such as "CUDA 11.2 to 11.8".
std::string span_of(const PackageOptions& package, const CandidateSet& set) {
    std::vector<Version> versions;
    for (std::size_t at = 0; at < package.candidates.size(); ++at) {
        const Candidate& candidate = package.candidates[at];
        const bool is_real = package.is_series || candidate.row != nullptr;
        if (set[at] && is_real) add_once(versions, shown_release(candidate.version));
    }
    if (versions.empty()) return package.name;
    const auto [least, last] = std::ranges::minmax(versions);
    if (least == last || last.starts_with(least)) return fmt::format("{} {}", package.name, release_text(least));
    return fmt::format("{} {} to {}", package.name, release_text(least), release_text(last));
}

bool is_own_name(const Constraint& line) {
    return line.framework != nullptr &&
           matches_any(line.framework->texts("packages"), line.statement.requirement.package);
}

Error unknown_release(const Knowledge& knowledge, const PackageOptions& package, const Conflict& conflict) {
    const Statement& statement = conflict.line->statement;
    const Requirement& asked = statement.requirement;
    if (statement.kind == Statement::Kind::unreadable)
        return Error(fmt::format("'{}' is not a requirement", excerpt(asked.text)),
                     {by_hand("write it as pip does, such as tensorflow==2.10.0")});
    const Value* ended = row_listing(knowledge.rows("packages", "ended_package"), asked.package);
    if (ended != nullptr && asked.range.first_named() > end_of(version_in(*ended, "to")))
        return Error(fmt::format("{} ends at {}, so {} cannot be had", asked.package, ended->text("to"), asked.text),
                     {by_hand(fmt::format("write {} in its place", ended->text("successor")))});
    Strings texts;
    CandidateSet releases = package.meeting({});
    for (const Constraint* rival : conflict.rivals) {
        add_once(texts, rival->statement.requirement.text);
        releases &= package.meeting(*rival);
    }
    add_once(texts, asked.text);
    std::string known = span_of(package, releases);
    if (conflict.line->on == Condition::On::build) {
        std::vector<Version> builds;
        for (std::size_t at = 0; at < package.candidates.size(); ++at) {
            if (releases[at]) add_once(builds, version_in(*package.candidates[at].row, "cuda"));
        }
        std::ranges::sort(builds);
        known += " has builds for CUDA " + list_versions(builds);
    }
    const bool is_release = package.framework != nullptr && conflict.line->on != Condition::On::build;
    return Error(fmt::format("cudaenv does not know {}, and will not guess", join(texts, " with ")),
                 is_release ? ways_past_unknown_release() : Fixes{by_hand("ask for one of those, or upgrade cudaenv")},
                 {conflict.line->on == Condition::On::build ? known : "it knows " + known});
}

std::string advice_for(const std::vector<const Constraint*>& lines) {
    const auto has_one_from = [&](Constraint::From from) {
        return std::ranges::count(lines, from, &Constraint::from) > 0;
    };
    if (has_one_from(Constraint::From::environment))
        return "plan for another environment, or for a new one with no --for; or overrule the project's line with "
               "--with";
    if (has_one_from(Constraint::From::user))
        return "give --with another version, or add a --with for the other of them";
    return "change one of them, or give each an environment of its own";
}

}  // namespace

Conflict::Conflict(Resolution& resolution, std::size_t unmet)
    : line(resolution.reasons[unmet].line), rules(resolution.resolver.conflict(resolution.outcome.kept, unmet)) {
    for (const auto rule : rules) {
        const auto& reason = resolution.reasons[rule];
        if (reason.line != nullptr) add_once(rivals, reason.line);
        is_with_machine = is_with_machine || reason.rank.authority >= Authority::machine;
    }
    rules.push_back(unmet);
}

bool Conflict::is_unknown() const {
    return rules.size() == 1 || (line->on == Condition::On::build && rules.size() == rivals.size() + 1 &&
                                 std::ranges::all_of(rivals, [&](const Constraint* rival) {
                                     return rival->package == line->package && rival->on == Condition::On::release &&
                                            rival->file == line->file;
                                 }));
}

const Constraint* Conflict::overruled_by(bool is_folder) const {
    const auto found = std::ranges::find_if(rivals, [&](const Constraint* rival) {
        if (rival->from == Constraint::From::user || rival->from == Constraint::From::environment) return false;
        const bool is_same_package =
            line->framework != nullptr ? rival->framework == line->framework : rival->package == line->package;
        // pip replaces what conda installed, a build that is named outranks an index, a setup.py has branches, and jax
        // need not have the release of jaxlib.
        const bool is_other_name = line->on == Condition::On::release && rival->package == line->package &&
                                   rival->statement.requirement.package != line->statement.requirement.package &&
                                   is_own_name(*rival) && is_own_name(*line);
        const bool is_apart = rival->statement.from_conda != line->statement.from_conda || is_other_name ||
                              (rival->on == Condition::On::build && line->rank.topic == Rank::Topic::index_or_conda) ||
                              line->file->reader == read_setup_py;
        return rival->rank.authority == Authority::pin ||
               (is_same_package && (is_apart || (is_folder && rival->file != line->file)));
    });
    return found == rivals.end() ? nullptr : *found;
}

Error Conflict::error(const Knowledge& knowledge, const Project& project, const Resolution& resolution) const {
    if (is_unknown()) return unknown_release(knowledge, resolution.packages[resolution.index_of(line->package)], *this);
    std::vector<CandidateSet> allowed(resolution.packages.size(), ~CandidateSet());
    std::vector<int> demands_on(resolution.packages.size());
    for (const auto number : rules) {
        const Rule& rule = resolution.resolver.rule(number);
        if (resolution.reasons[number].line != nullptr) allowed[rule.to] &= rule.cases.front().then;
        ++demands_on[rule.to];
    }
    Strings texts;
    Strings facts;
    auto lines = rivals;
    lines.push_back(line);
    for (const Constraint* each : lines) {
        const std::string text = excerpt(each->statement.requirement.text);
        add_once(texts, text);
        if (!each->statement.file.empty())
            add_once(facts, fmt::format("{}: {}", project.place_of(each->statement), text));
    }
    // By their numbers, the needs of a package come before those of what it needs.
    for (const auto number : std::set(rules.begin(), rules.end())) {
        const Rule& rule = resolution.resolver.rule(number);
        if (resolution.reasons[number].line != nullptr) continue;
        CandidateSet needed;
        for (const auto& [when, then] : rule.cases) needed |= (when & allowed[rule.from]).any() ? then : CandidateSet();
        add_once(facts, fmt::format("{} needs {}", span_of(resolution.packages[rule.from], allowed[rule.from]),
                                    span_of(resolution.packages[rule.to], needed)));
        if ((allowed[rule.to] & needed).any()) allowed[rule.to] &= needed;
    }
    if (resolution.demands.compiles && demands_on[resolution.index_of(cuda_package)] > 1)
        facts.emplace_back("the project compiles CUDA code; if you do not need that, add --no-build");
    // Of two that are fought over, the later is the one that the other needs.
    const auto contested = demands_on.rend() - std::max_element(demands_on.rbegin(), demands_on.rend()) - 1;
    return Error(
        fmt::format("no one release of {} serves {}{}", resolution.packages[static_cast<std::size_t>(contested)].name,
                    texts.size() == 2 ? "both " : "", join(texts, " and ")),
        {by_hand(advice_for(lines))}, facts);
}

}  // namespace cudaenv
