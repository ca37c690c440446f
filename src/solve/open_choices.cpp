#include "solve/open_choices.hpp"

#include "knowledge/releases.hpp"
#include "solve/built_wheels.hpp"
#include "solve/frameworks_in_use.hpp"
#include "solve/release_dates.hpp"

namespace cudaenv {
namespace {

bool is_on_framework(const Constraint& line) {
    return line.framework != nullptr && !line.is_on_dependent() && line.on == Condition::On::release;
}

bool is_floor_in_prose(const Constraint& line) {
    return is_on_framework(line) && line.rank.authority == Authority::prose && !line.range.has_ceiling();
}

// A sentence says what its author had. That matters only where a later release may not do.
void drop_idle_prose(Demands& demands) {
    Constraints& lines = demands.constraints;
    const bool names_nothing_else = std::ranges::none_of(lines, [](const Constraint& one) {
        return (one.framework != nullptr || one.package == cuda_package) && one.needs_package &&
               one.from == Constraint::From::project && one.rank.authority != Authority::prose &&
               one.rank.authority != Authority::pin;
    });
    if (demands.compiles || names_nothing_else) return;
    const bool has_example = std::ranges::any_of(lines, &Constraint::is_example);
    std::erase_if(lines, [&](const Constraint& one) {
        return one.rank.authority == Authority::prose && one.package != python_package &&
               !(has_example && is_floor_in_prose(one)) &&
               (one.framework == nullptr || !one.framework->has("rewritten_in"));
    });
}

}  // namespace

void weigh_prose(const Knowledge& knowledge, Demands& demands) {
    Frameworks with_floor;
    for (const auto& line : demands.constraints) {
        if (is_floor_in_prose(line)) with_floor.insert(line.framework);
    }
    Constraints all;
    for (auto& line : demands.constraints) {
        const bool is_example = line.rank.authority == Authority::readme_command &&
                                with_floor.contains(line.framework) && line.on == Condition::On::release &&
                                line.range.has_ceiling() &&
                                (!line.is_on_dependent() || holds(line.framework->texts("same_index"), line.package));
        if (is_example) all.push_back(any_release_for(line));
        line.is_example = is_example;
        all.push_back(std::move(line));
    }
    demands.constraints = std::move(all);
    drop_idle_prose(demands);
    // If such a release cannot run, the nearest that can is the likeliest to take the same code.
    const auto named = std::ranges::find_if(demands.constraints, [](const Constraint& line) {
        return is_on_framework(line) && line.range.has_ceiling() &&
               (line.is_example || line.rank.authority == Authority::prose);
    });
    if (named == demands.constraints.end()) return;
    if (const std::string day = ReleaseDates(knowledge, named->package).of_newest(named->range); !day.empty())
        demands.as_of = day;
}

void keep_frameworks_asked_for(Demands& demands) {
    Frameworks seen;
    Constraints added;
    for (const auto& line : demands.constraints) {
        if (!is_on_framework(line) || line.has_marker() || !seen.insert(line.framework).second) continue;
        Constraint& any = added.emplace_back(any_release_for(line));
        any.rank = {Authority::assumption};
        any.is_hard = false;
        any.use = Constraint::Use::not_shown;
    }
    append(demands.constraints, added);
}

void ask_for_any_cuda(const Knowledge& knowledge, Demands& demands) {
    if (!demands.compiles || !demands.cpu_builds.empty()) return;
    const auto known = known_series(knowledge);
    bool names_unknown = !demands.unknown_images.empty();
    bool names_known = false;
    for (const auto& line : demands.constraints) {
        if (line.framework != nullptr) return;
        if (line.package != cuda_package) continue;
        const bool is_known =
            std::ranges::any_of(known, [&](const Version& cuda) { return line.range.allows_some_of(cuda); });
        (is_known ? names_known : names_unknown) = true;
    }
    if (names_unknown && !names_known) return;
    Constraint& any = demands.constraints.emplace_back();
    any.package = cuda_package;
    any.rank = {Authority::assumption};
    any.file = &no_file();
    any.from = Constraint::From::inference;
}

void wish_for_built_wheels(const Knowledge& knowledge, const Question& question, Demands& demands) {
    const auto line = std::ranges::find_if(demands.constraints, [](const Constraint& one) {
        return one.framework != nullptr && one.framework->flag("index_picks_build");
    });
    if (line == demands.constraints.end()) return;
    const Value& framework = *line->framework;
    Strings seen;
    for (const auto& statement : demands.extensions) {
        const std::string& name = statement.requirement.package;
        if (holds(seen, name)) continue;
        seen.push_back(name);
        const auto releases = releases_with_wheels(knowledge, statement.requirement, demands.day, question);
        if (!releases) continue;
        Constraint& wish =
            demands.constraints.emplace_back(line_on_framework(framework, *releases, Authority::wish, statement));
        wish.why = fmt::format("this {} is one for which the makers of {} have a wheel, which spares a long build",
                               wish.package, name);
    }
}

}  // namespace cudaenv
