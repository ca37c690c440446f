#include "solve/resolution.hpp"

#include <numeric>

namespace cudaenv {
namespace {

std::vector<std::size_t> candidate_counts(const std::vector<PackageOptions>& packages) {
    std::vector<std::size_t> counts;
    counts.reserve(packages.size());
    for (const auto& package : packages) counts.push_back(package.candidates.size());
    return counts;
}

// An image or a README gives the CUDA of its author's machine, which need not be the only one that works. The release
// that it names is another matter: the code was written for that.
bool can_give_way(const Condition& condition) {
    const auto [authority, topic] = condition.rank;
    if (topic == Rank::Topic::one_cuda_for_wheels || authority == Authority::prose || authority == Authority::wish)
        return true;
    const bool is_weak = authority > Authority::install_file && authority != Authority::assumption;
    return is_weak && topic != Rank::Topic::conda_build &&
           (condition.on != Condition::On::release || condition.package == cuda_package ||
            condition.package == cudnn_name);
}

}  // namespace

Resolution::Resolution(const Knowledge& knowledge, Demands wanted, const Question& question)
    : demands(std::move(wanted)),
      packages(packages_for(knowledge, demands, question)),
      resolver(candidate_counts(packages)) {
    for (std::size_t package = 0; package < packages.size(); ++package) add_needs(package);
    add_lines();
    add_machine();
    outcome = resolver.resolve(ranked());
    as_written = answer();
    if (badness(as_written) > 0 && (demands.compiles || !frameworks(as_written).empty())) give_way();
}

RuleList Resolution::ranked() const {
    RuleList rules(reasons.size());
    std::iota(rules.begin(), rules.end(), 0);
    std::ranges::stable_sort(rules, {}, [&](std::size_t rule) { return reasons[rule].rank; });
    return rules;
}

void Resolution::add(Rule rule, const Reason& reason) {
    resolver.add(std::move(rule));
    reasons.push_back(reason);
}

std::size_t Resolution::insist_on(std::size_t package, const CandidateSet& allowed) {
    add({package, package, {{~allowed, {}}}}, {});
    return reasons.size() - 1;
}

void Resolution::change_python(const Version& series) {
    const std::size_t python = index_of(python_package);
    const auto& all = packages[python].candidates;
    outcome.best.back()[python] =
        static_cast<std::size_t>(std::ranges::find(all, series, &Candidate::version) - all.begin());
}

void Resolution::add_needs(std::size_t package) {
    std::map<std::pair<Rank, std::size_t>, std::pair<Rule, bool>> rules;
    const auto& candidates = packages[package].candidates;
    for (std::size_t at = 0; at < candidates.size(); ++at) {
        for (const auto& need : candidates[at].needs) {
            const std::size_t needed = index_of(need.package);
            const CandidateSet allowed = packages[needed].meeting(need);
            auto& cases = rules.try_emplace({need.rank, needed}, Rule{package, needed}, can_give_way(need))
                              .first->second.first.cases;
            const auto same = std::ranges::find(cases, allowed, &Rule::Case::then);
            (same == cases.end() ? cases.emplace_back(Rule::Case{.then = allowed}) : *same).when.set(at);
        }
    }
    for (auto& [key, made] : rules) add(std::move(made.first), {.rank = key.first, .gives_way = made.second});
}

// A marker that holds for the project's usual Python must go on holding. Or else the search could get round any line
// that has one, by choosing another Python.
void Resolution::add_line(const Constraint& line, const Condition& condition, bool is_fallback) {
    const std::size_t python = index_of(python_package);
    const std::size_t package = index_of(line.package);
    const CandidateSet marked = packages[python].meeting({.range = line.pythons});
    Rule rule{python, package, {{marked, packages[package].meeting(condition)}}};
    if (!line.needs_package) rule.cases.front().then.set(0);
    if (marked[usual_python_]) rule.cases.push_back({~marked, {}});
    add(std::move(rule),
        {line.rank, &line, is_fallback, can_give_way(line) || line.is_example || !line.yields_to.empty()});
}

// The likeliest that the lines with no marker allow. If those ask for no framework, it is one that some marker allows.
std::size_t Resolution::find_usual_python() {
    const std::size_t python = index_of(python_package);
    CandidateSet marked;
    bool asks_for_framework = false;
    for (const auto& line : demands.constraints) {
        if (line.has_marker()) marked |= packages[python].meeting({.range = line.pythons});
        asks_for_framework = asks_for_framework || (!line.has_marker() && line.is_hard && line.framework != nullptr);
    }
    if (marked.none()) return 0;
    if (!asks_for_framework) reasons[insist_on(python, marked)].rank = {Authority::assumption};
    return resolver.resolve(ranked()).best.back()[python];
}

void Resolution::add_lines() {
    const Constraints& lines = demands.constraints;
    const auto strongest_cuda = std::ranges::find(lines, cuda_package, &Constraint::package);
    for (auto line = lines.begin(); line != lines.end(); ++line) {
        if (!line->has_marker()) add_line(*line, *line, false);
        // As for an image with CUDA 11.7, and a release that has builds for 10.2, 11.3 and 11.6: the nearest will do.
        const Version wanted = line->range.first_named().first(2);
        if (line != strongest_cuda || wanted.size() < 2 || !line->range.has_ceiling() || line->has_marker() ||
            line->statement.kind == Statement::Kind::architecture || !line->needs_package || !line->yields_to.empty() ||
            packages[index_of(cuda_package)].meeting(*line).none())
            continue;
        for (std::uint32_t distance = 1; distance < 10; ++distance) {
            const Version lowest{wanted[0], wanted[1] - std::min(distance, wanted[1])};
            add_line(*line, {.range = line->range.or_else(between(lowest, {wanted[0], wanted[1] + distance}))}, true);
        }
    }
    usual_python_ = find_usual_python();
    for (const auto& line : lines) {
        if (line.has_marker()) add_line(line, line, false);
    }
}

void Resolution::add_machine() {
    for (const char* part : machine_packages) {
        for (std::size_t package = 0; package < packages.size(); ++package) {
            CandidateSet misfits;
            for (std::size_t at = 0; at < packages[package].candidates.size(); ++at)
                misfits[at] = std::ranges::count(packages[package].candidates[at].misfits, part, &Misfit::part) > 0;
            if (misfits.any()) add({package, index_of(part), {{misfits, {}}}}, {.rank = {Authority::machine}});
        }
    }
}

// The same search, with the machine before the rules that give way. What had lost already stays lost.
void Resolution::give_way() {
    RuleList rules = ranked();
    std::stable_partition(rules.begin(), rules.end(), [&](std::size_t rule) {
        return reasons[rule].rank.authority == Authority::machine ||
               (!reasons[rule].gives_way && holds(outcome.kept, rule));
    });
    Resolver::Outcome relaxed = resolver.resolve(rules);
    const Picks picks = relaxed.best.back();
    const bool is_whole =
        frameworks(picks).size() >= frameworks(as_written).size() && picks[index_of(cuda_package)] != 0;
    if (is_whole && badness(picks) < badness(as_written)) outcome = std::move(relaxed);
}

bool Resolution::prefer(const std::vector<std::pair<std::size_t, CandidateSet>>& wanted, const RuleList& dropped) {
    RuleList rules = outcome.kept;
    for (const auto& [package, allowed] : wanted) {
        rules.push_back(insist_on(package, allowed));
        reasons.back().rank = {Authority::wish};
    }
    const auto is_dropped = [&](std::size_t rule) { return holds(dropped, rule); };
    std::erase_if(rules, is_dropped);
    const auto picks = resolver.solve(rules);
    if (!picks || badness(*picks) > badness(answer())) return false;
    std::ranges::remove_copy_if(outcome.unmet, std::back_inserter(rules), is_dropped);
    outcome = resolver.resolve(rules);
    return true;
}

int Resolution::badness(const Picks& chosen) const {
    const Problems problems = machine_problems(chosen);
    return problems.empty() ? 0 : holds_error(problems) ? 2 : 1;
}

std::size_t Resolution::index_of(std::string_view package) const {
    return static_cast<std::size_t>(std::ranges::find(packages, package, &PackageOptions::name) - packages.begin());
}

std::vector<std::size_t> Resolution::frameworks(const Picks& chosen) const {
    std::vector<std::size_t> installed;
    for (std::size_t package = 0; package < packages.size(); ++package) {
        if (packages[package].framework != nullptr && chosen[package] != 0) installed.push_back(package);
    }
    return installed;
}

std::vector<std::size_t> Resolution::from_same_index(const Picks& chosen, std::size_t framework) const {
    std::vector<std::size_t> found;
    for (const auto& name : packages[framework].framework->texts("same_index")) {
        const bool is_asked_for = std::ranges::any_of(demands.constraints, [&](const Constraint& line) {
            return line.package == name && line.rank.authority != Authority::optional_group;
        });
        if (is_asked_for && chosen[index_of(name)] != 0) found.push_back(index_of(name));
    }
    return found;
}

Problems Resolution::machine_problems(const Picks& chosen) const {
    Problems problems;
    bool any_shares = false;
    for (const auto framework : frameworks(chosen)) {
        const bool shares = shares_cuda(chosen, framework);
        if (shares || !packages[framework].named_by.from_conda) append(problems, in(chosen, framework).problems());
        any_shares = any_shares || shares;
    }
    if (!any_shares) append(problems, in(chosen, cuda_package).problems());
    for (std::size_t package = 0; package < packages.size(); ++package) {
        if (packages[package].is_dependent()) append(problems, in(chosen, package).problems());
    }
    return problems;
}

}  // namespace cudaenv
