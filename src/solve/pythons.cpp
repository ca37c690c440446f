#include "solve/pythons.hpp"

#include "solve/release_dates.hpp"

namespace cudaenv {
namespace {

// A project is written some time after its framework came out, and most packages take a year to serve a new Python.
constexpr int months_to_adopt_framework = 6;
constexpr int months_to_serve_python = 11;

// The day of the release that the project was written for, whichever was chosen.
std::string day_as_written(const Knowledge& knowledge, const Resolution& resolution, std::size_t framework) {
    const PackageOptions& package = resolution.packages[framework];
    const Candidate& chosen = resolution.in(resolution.answer(), framework);
    const ReleaseDates dates(knowledge, package.name);
    // One that is later than all known releases has no date to go by.
    const std::string own_day =
        dates.of_newest(between(chosen.version.first(2), {})).empty() ? "" : dates.about(chosen.version);
    std::string day = own_day;
    for (const auto& line : resolution.demands.constraints) {
        if (line.package != package.name || line.on != Condition::On::release ||
            line.from != Constraint::From::project || line.range.clauses.empty() ||
            line.rank.authority == Authority::optional_group)
            continue;
        if (line.range.has_ceiling()) {
            const std::string newest = dates.of_newest(line.range);
            return package.meets(chosen, line) || newest.empty() ? own_day : newest;
        }
        if (resolution.demands.day.empty()) day = std::min(day, dates.about(line.range.first_named()));
    }
    return day;
}

// In months; zero when nothing tells.
int time_of_project(const Knowledge& knowledge, const Resolution& resolution) {
    std::string latest;
    for (const auto framework : resolution.frameworks(resolution.answer()))
        latest = std::max(latest, day_as_written(knowledge, resolution, framework));
    const int dated = months_in(resolution.demands.day);
    if (latest.empty()) return dated;
    const int by_framework = months_in(latest) + months_to_adopt_framework;
    return dated == 0 ? by_framework : std::min(dated, by_framework);
}

// With no time, in the order of python_series().
std::vector<Version> released_pythons(const Knowledge& knowledge, int time) {
    std::map<std::pair<int, std::ptrdiff_t>, Version> ordered;
    for (const auto& row : knowledge.rows("frameworks", "python_release")) {
        const Version python = version_in(row, "version");
        const int age = time - months_in(row.text("date")) - months_to_serve_python;
        const std::ptrdiff_t usual = std::ranges::find(python_series(), python) - python_series().begin();
        const bool is_last = row.flag("last_resort");
        const int group = is_last ? 2 : time != 0 && age < 0 ? 1 : 0;
        ordered.try_emplace({group, time == 0 || is_last ? usual : std::abs(age)}, python);
    }
    std::vector<Version> pythons;
    pythons.reserve(ordered.size());
    for (const auto& entry : ordered) pythons.push_back(entry.second);
    return pythons;
}

// By Python: the packages that the project holds at a release from before its first wheel.
std::map<Version, Strings> pins_without_wheels(const Knowledge& knowledge, const Project& project) {
    ByName<const Value*> rows;
    for (const auto& row : knowledge.rows("packages", "first_wheels")) rows.emplace(row.text("package"), &row);
    std::map<Version, Strings> pins;
    for (const auto& file : project.files) {
        for (const auto& statement : file.statements) {
            const Requirement& asked = statement.requirement;
            if (statement.kind != Statement::Kind::requirement || !statement.group.empty() || !asked.marker.empty() ||
                !asked.range.has_ceiling() || !rows.contains(asked.package))
                continue;
            // The strongest line on it is enough.
            for (const auto& entry : rows.extract(asked.package).mapped()->texts("first")) {
                const VersionRange built = asked.range.and_also(between(Version::leading(after(entry, " ")), {}));
                if (std::ranges::none_of(built.clauses,
                                         [&](const auto& one) { return built.allows_some_of(one.version); }))
                    pins[Version::leading(entry)].push_back(asked.package);
            }
        }
    }
    return pins;
}

bool has_python_code(const Project& project) {
    return project.program.is_python &&
           (!project.program.used_anywhere.empty() || std::ranges::any_of(project.files, [](const ProjectFile& file) {
               return !file.path.empty() && file.kind < FileKind::build && !file.statements.empty();
           }));
}

}  // namespace

std::vector<Version> pythons_for_answer(const Knowledge& knowledge, const Project& project,
                                        const Resolution& resolution) {
    if (resolution.frameworks(resolution.answer()).empty() && !has_python_code(project)) return {};
    const std::size_t python = resolution.index_of(python_package);
    RuleList limits;
    std::vector<const Constraint*> named;
    for (const auto rule : resolution.outcome.kept) {
        const Constraint* line = resolution.reasons[rule].line;
        if (line != nullptr && line->package == python_package && line->rank.authority > Authority::install_file) {
            named.insert(named.begin(), line);
        } else {
            limits.push_back(rule);
        }
    }
    // Requirements that were typed are no project, and have no time.
    const int time = project.folder.empty() ? 0 : time_of_project(knowledge, resolution);
    std::vector<Version> pythons = released_pythons(knowledge, time);
    add_once(pythons, resolution.in(resolution.answer(), python).version);
    std::erase_if(pythons, [&](const Version& series) {
        Picks picks = resolution.answer();
        picks[python] = static_cast<std::size_t>(std::ranges::find(python_series(), series) - python_series().begin());
        return picks[python] == python_series().size() || !std::ranges::all_of(limits, [&](std::size_t rule) {
                   return resolution.resolver.rule(rule).holds_for(picks);
               });
    });
    auto unbuilt = pins_without_wheels(knowledge, project);
    const auto last_resorts = std::ranges::find_if(pythons, [&](const Version& series) {
        return std::ranges::any_of(knowledge.rows("frameworks", "python_release"), [&](const Value& row) {
            return row.flag("last_resort") && version_in(row, "version") == series;
        });
    });
    std::ranges::stable_sort(pythons.begin(), last_resorts, {},
                             [&](const Version& series) { return unbuilt[series].size(); });
    for (const Constraint* line : named)
        std::stable_partition(pythons.begin(), pythons.end(),
                              [&](const Version& series) { return line->range.allows_some_of(series); });
    return pythons;
}

}  // namespace cudaenv
