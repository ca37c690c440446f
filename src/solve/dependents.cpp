#include "solve/dependents.hpp"

#include "machine/fit.hpp"
#include "solve/named_releases.hpp"
#include "solve/release_dates.hpp"

namespace cudaenv {
namespace {

// They name no part of the machine, and so steer nothing: pip takes the newest release, whatever the GPU. Only a pin
// that the user has freed can move on to a release that knows the GPU.
void add_dependent_misfits(const Knowledge& knowledge, const Driver& driver, const Constraint& line, bool is_freed,
                           const Value* code, const std::string& title, Candidate& dependent) {
    for (const auto& gpu : code == nullptr ? std::vector<Gpu>() : driver.gpus) {
        auto misfit = listed_code_misfit(knowledge, title, *code, gpu, version_in(*code, "cuda"));
        if (!misfit) continue;
        if (!line.is_hard || !line.needs_package || code->flag("often_optional")) misfit->severity = Severity::warning;
        misfit->fixes = {
            by_hand(fmt::format("use another GPU, or leave {} out if the project can do without it", line.package))};
        dependent.misfits.push_back({is_freed && misfit->code == "gpu-too-new" ? "GPU" : "", *misfit});
    }
}

// Its makers often publish other builds too, so the CUDA of its usual wheel is only preferred.
void add_wheel_cuda(const Constraint& line, const Value* spelling, Candidate& dependent) {
    if (line.statement.from_conda || !line.statement.requirement.cuda().empty()) return;
    const std::string& framework = line.framework->text("name");
    const VersionRange cuda = whole_series(version_in(*dependent.row, "cuda").first(1))
                                  .and_also(between(version_in(*dependent.row, "least_cuda"), {}));
    const bool has_other_builds = holds(line.framework->texts("also_on_index"), line.package);
    const Authority open = has_other_builds ? Authority::prose : Authority::assumption;
    dependent.needs.push_back({framework,
                               cuda,
                               {line.range.has_ceiling() ? line.rank.authority : open, Rank::Topic::hint},
                               Condition::On::build});
    if (spelling == nullptr) return;
    VersionRange builds = builds_served_from_users_index(*spelling);
    for (const auto& build : versions_in(*spelling, "builds")) builds = builds.or_else(whole_series(build));
    dependent.needs.push_back({framework, builds, in_doubt, Condition::On::build});
}

// One whose row has no date came out with its framework.
void sort_for_day(const ReleaseDates& dates, const std::string& day, PackageOptions& package) {
    std::ranges::stable_sort(package.candidates.begin() + 1, package.candidates.end(), {}, [&](const Candidate& one) {
        if (one.row == nullptr) return ReleaseDates::Distance();
        const Version needed = framework_range(*one.row).first_named();
        if (!one.row->has("date")) return dates.distance(needed, day);
        return ReleaseDates::Distance(one.row->text("date") > day ? needed.first(2) : Version(), false);
    });
}

}  // namespace

PackageOptions dependent_options(const Knowledge& knowledge, const Demands& demands, const Question& question,
                                 const Constraint& line) {
    const Rows known = dependent_rows(knowledge, line.package);
    const auto ends = std::ranges::minmax(known, {}, [](const Value* row) { return release_in(*row, "from"); });
    const std::string& framework = line.framework->text("name");
    // conda has builds that pip has not.
    const Rank sure = line.statement.from_conda ? in_doubt : Rank();
    // A release whose needs are in doubt may be asked for, but is no way round the needs of all the others.
    const Rank unsure = line.range.has_ceiling() ? in_doubt : sure;
    const Rows spellings = rows_about(knowledge, "pip_name", line.package, question.platform);
    Releases releases{{last_release}, {0}};
    for (const Value* row : known) releases.insert({end_of(release_in(*row, "from")), end_of(release_in(*row, "to"))});
    add_releases_of_lines(demands.constraints, line.package, releases);
    const Rows code = rows_about(knowledge, "framework_gpus", line.package, question.platform);
    const bool is_freed = std::ranges::any_of(demands.constraints, [&](const Constraint& one) {
        return one.package == line.package && !one.yields_to.empty() && one.range.has_ceiling();
    });
    PackageOptions package{.name = line.package, .candidates = {{}}, .named_by = line.statement};
    for (const auto& release : releases) {
        const Value* row = dependent_covering(known, release);
        Candidate candidate{.version = release, .row = row, .is_known = row != nullptr};
        if (row != nullptr) {
            const Rank rank = is_doubtful(*row) ? unsure : sure;
            candidate.needs = {{framework, framework_range(*row), rank}};
            add_wheel_cuda(line, first_covering(spellings, release), candidate);
            if (row->has("least_python")) candidate.needs.push_back({python_package, pythons_in(*row), rank});
        } else if (release > release_in(*ends.max, "from")) {
            candidate.needs = {{framework, between(framework_range(*ends.max).first_named(), {}), sure}};
        } else if (release < release_in(*ends.min, "from")) {
            candidate.needs = {{framework, between({}, framework_range(*ends.min).first_named()), unsure}};
        } else if (!is_named_exactly(demands.constraints, line.package, release)) {
            continue;
        }
        add_dependent_misfits(knowledge, question.driver, line, is_freed, first_covering(code, release),
                              package.title(candidate), candidate);
        package.candidates.push_back(std::move(candidate));
    }
    if (!demands.as_of.empty()) sort_for_day(ReleaseDates(knowledge, framework), demands.as_of, package);
    std::stable_partition(package.candidates.begin() + 1, package.candidates.end(), std::mem_fn(&Candidate::is_known));
    refuse_too_many(package.candidates.size(), package.name);
    return package;
}

}  // namespace cudaenv
