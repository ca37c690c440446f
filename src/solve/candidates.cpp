#include "solve/candidates.hpp"

#include "knowledge/releases.hpp"
#include "machine/fit.hpp"
#include "solve/cuda_options.hpp"
#include "solve/dependents.hpp"
#include "solve/named_releases.hpp"
#include "solve/release_dates.hpp"

namespace cudaenv {
namespace {

// A framework's rows on one platform.
struct FrameworkTables {
    Rows builds;
    Rows pythons;
    Rows notes;
    Rows gpus;
    Releases listed;
    Releases listed_anywhere;
};

// pip leaves what a conda file has installed, where another file takes any release and any build.
bool settles_for_conda(const Constraint& of_pip, const Constraint& line) {
    const Requirement& asked = of_pip.statement.requirement;
    return line.statement.from_conda && line.use >= of_pip.use && line.rank.authority == of_pip.rank.authority &&
           !of_pip.statement.from_conda && line.file != of_pip.file && !asked.range.has_ceiling() &&
           asked.cuda().empty();
}

class Catalogue {
public:
    Catalogue(const Knowledge& knowledge, const Demands& demands, const Question& question)
        : knowledge_(knowledge), demands_(demands), question_(question) {
        std::vector<const Value*> frameworks;
        for (const auto& constraint : demands.constraints) {
            if (constraint.framework == nullptr) continue;
            add_once(frameworks, constraint.framework);
            const bool is_new = std::ranges::count(packages_, constraint.package, &PackageOptions::name) == 0;
            if (is_new && constraint.package != constraint.framework->text("name"))
                packages_.push_back(dependent_options(knowledge, demands, question, constraint));
        }
        // Where a project names PyTorch and another framework, the other is mostly there for its tools.
        std::stable_partition(frameworks.begin(), frameworks.end(),
                              [](const Value* framework) { return framework->flag("own_cuda"); });
        for (const Value* framework : frameworks) add_framework(*framework, framework == frameworks.front());
        packages_.push_back(cuda_options(knowledge, demands, question, packages_));
        add_cudnn();
        PackageOptions& python = packages_.emplace_back(PackageOptions{.name = python_package, .is_series = true});
        for (const auto& series : python_series()) python.candidates.push_back({series});
        for (const char* part : machine_packages) packages_.push_back({part, {{}}});
    }

    std::vector<PackageOptions> take() { return std::move(packages_); }

private:
    Rows rows(const char* table, const std::string& name) const {
        return rows_about(knowledge_, table, name, question_.platform);
    }

    // The real releases at which something changes.
    Releases framework_releases(const PackageOptions& package, const FrameworkTables& tables) const {
        Releases bounds;
        for (const Rows* rows : {&tables.builds, &tables.pythons}) {
            for (const Value* row : *rows)
                bounds.insert({end_of(version_in(*row, "from")), end_of(version_in(*row, "to"))});
        }
        for (const Rows* rows : {&tables.notes, &tables.gpus}) {
            for (const Value* row : *rows)
                add_named_releases({{{.comparison = "<", .version = version_in(*row, "from")}}}, bounds);
        }
        add_releases_of_lines(demands_.constraints, package.name, bounds);
        for (const auto& dependent : packages_) {
            for (const auto& candidate : dependent.candidates) {
                if (!candidate.needs.empty() && candidate.needs.front().package == package.name)
                    add_named_releases(candidate.needs.front().range, bounds);
            }
        }
        Releases releases;
        for (const auto& bound : bounds) {
            const Version real = real_release(tables.listed, bound);
            // A row that ends at 10.13.2 takes in 10.13.2.6.
            releases.insert({real, real_release(tables.listed, {bound[0], bound[1], bound[2], last_release})});
            if (padded(real) != padded(bound) && (is_known_release(tables.builds, tables.listed, bound) ||
                                                  is_named_exactly(demands_.constraints, package.name, bound)))
                releases.insert(bound);
        }
        releases.erase(Version());
        return releases;
    }

    // The newest release first, and of each first what a plain `pip install` gets.
    void add_builds(PackageOptions& package, const FrameworkTables& tables) const {
        const auto all_series = known_series(knowledge_);
        for (const auto& release : framework_releases(package, tables)) {
            const bool is_known =
                package.named_by.from_conda || is_known_release(tables.builds, tables.listed_anywhere, release);
            std::set<Version> taken;
            for (const Value* row : tables.builds) {
                if (!covers_release(*row, release)) continue;
                const Version built = version_in(*row, "cuda");
                Candidate build{.version = release,
                                .row = row,
                                .cudnn = version_in(*row, "cudnn"),
                                .is_known = is_known,
                                .is_plain = taken.empty()};
                const bool is_offered =
                    !row->flag("only_if_named") || package.names_build || package.named_by.from_conda;
                std::vector<Version> served{built};
                std::ranges::copy_if(all_series, std::back_inserter(served), [&](const Version& series) {
                    return series.within(built, first_known({version_in(*row, "cuda_to"), built}));
                });
                for (const auto& cuda : taken.contains(built) ? std::vector<Version>() : served) {
                    build.cuda = cuda;
                    if (taken.insert(cuda).second && is_offered) package.candidates.push_back(build);
                }
            }
            refuse_too_many(package.candidates.size(), package.name);
        }
        if (demands_.as_of.empty()) return;
        const ReleaseDates dates(knowledge_, package.name);
        std::ranges::stable_sort(package.candidates.begin() + 1, package.candidates.end(), {},
                                 [&](const Candidate& one) { return dates.distance(one.version, demands_.as_of); });
    }

    // Another maker's build is then the only one, and its row has all the facts.
    void add_other_build(PackageOptions package, const Value& row) {
        Candidate& build = package.candidates.emplace_back(Candidate{.version = version_in(row, "release"),
                                                                     .row = &row,
                                                                     .cuda = version_in(row, "cuda"),
                                                                     .is_plain = true,
                                                                     .brings_own_cuda = true});
        build.needs = {
            {cuda_package, whole_series(build.cuda), {Authority::install_file, Rank::Topic::one_cuda_for_wheels}},
            {python_package, whole_series(version_in(row, "python"))}};
        if (demands_.compiles) build.needs.push_back({cuda_package, whole_series(build.cuda.first(1))});
        if (!holds(rows("other_build", package.name), &row))
            build.misfits.push_back({"system",
                                     {fmt::format("{} has no wheel for {} on {}", row.text("title"),
                                                  question_.system().title, processor_of(question_.platform))}});
        add_hardware_misfits(package, {.gpus = {&row}}, build);
        packages_.push_back(std::move(package));
    }

    bool is_held(const Value& framework) const {
        return std::ranges::any_of(demands_.constraints, [&](const Constraint& line) {
            return line.framework == &framework && line.from == Constraint::From::environment && line.is_hard;
        });
    }

    void add_framework(const Value& framework, bool is_first) {
        PackageOptions package{.name = framework.text("name"), .candidates = {{}}, .framework = &framework};
        const Constraint* surest = nullptr;
        bool wants_own_cuda = framework.flag("own_cuda");
        for (const auto& line : demands_.constraints) {
            if (line.package != package.name) continue;
            if (surest == nullptr || line.use > surest->use || settles_for_conda(*surest, line)) surest = &line;
            package.names_build = package.names_build || line.on != Condition::On::release;
            wants_own_cuda = wants_own_cuda || (line.rank.authority != Authority::optional_group &&
                                                asks_for_own_cuda(framework, line.statement.requirement));
        }
        if (surest == nullptr) return;
        package.named_by = surest->statement;
        package.is_held = is_held(framework);
        if (const Value* other = find_other_build(knowledge_, package.named_by.requirement.package))
            return add_other_build(std::move(package), *other);
        const FrameworkTables tables{rows("framework_build", package.name),
                                     rows("framework_python", package.name),
                                     rows("framework_note", package.name),
                                     rows("framework_gpus", package.name),
                                     listed_releases(rows("framework_release", package.name)),
                                     listed_releases(rows_about(knowledge_, "framework_release", package.name))};
        add_builds(package, tables);
        add_build_needs(package, tables, surest->rank.authority, wants_own_cuda, is_first);
        packages_.push_back(std::move(package));
    }

    void add_build_needs(PackageOptions& package, const FrameworkTables& tables, Authority asked_by,
                         bool wants_own_cuda, bool is_first) const {
        const Value& framework = *package.framework;
        const Rank of_conda{std::max(asked_by, Authority::install_file), Rank::Topic::conda_build};
        const Rank sure = package.named_by.from_conda ? of_conda : Rank();
        const Rank of_own =
            package.named_by.from_conda ? sure : Rank{Authority::install_file, Rank::Topic::one_cuda_for_wheels};
        for (auto& build : package.candidates) {
            if (build.row == nullptr) continue;
            build.brings_own_cuda = build.row->flag("own_cuda") ||
                                    (wants_own_cuda && build.version >= version_in(framework, "own_cuda_from"));
            build.needs = {{cuda_package, whole_series(build.cuda), build.brings_own_cuda ? of_own : sure}};
            // A wheel with its own CUDA minds another only when the project compiles against it, and then only the
            // major.
            if (demands_.compiles && is_first)
                build.needs.push_back({cuda_package, whole_series(build.cuda.first(1)), sure});
            if (!build.brings_own_cuda && !build.cudnn.empty())
                build.needs.push_back({cudnn_name, between(build.cudnn.first(2), build.cudnn.first(1)), sure});
            add_pythons(package, tables.pythons, build, sure);
            add_system_misfits(package, tables, build);
            add_hardware_misfits(package, tables, build);
        }
    }

    static void add_pythons(const PackageOptions& package, const Rows& rows, Candidate& build, const Rank& rank) {
        const auto found = std::ranges::find_if(rows, [&](const Value* one) { return build.is_in(*one); });
        if (found == rows.end()) return;
        const Value* row = *found;
        const Rank sure = is_doubtful(*row) ? in_doubt : Rank();
        build.needs.push_back({python_package, pythons_in(*row), std::max(rank, sure)});
        // conda sometimes adds a build for the next Python.
        if (package.named_by.from_conda) build.needs.push_back({python_package, pythons_in(*row, 1), sure});
    }

    void add_system_misfits(const PackageOptions& package, const FrameworkTables& tables, Candidate& build) const {
        const auto refuse = [&](const std::string& why, bool is_sure) {
            build.misfits.push_back(
                {"system", {.cause = package.title(build) + ": " + why, .severity = error_if(is_sure)}});
        };
        for (const Value* note : tables.notes) {
            if (note->flag("no_gpu") && build.is_in(*note)) return refuse(note->text("text"), !is_doubtful(*note));
        }
        const auto has_it = [&](const Releases& listed) {
            return padded(real_release(listed, build.version)) == padded(build.version);
        };
        if (!package.named_by.from_conda && has_it(tables.listed_anywhere) && !has_it(tables.listed))
            refuse(
                fmt::format("it has no wheel for {} on {}", question_.system().title, processor_of(question_.platform)),
                true);
    }

    // Where a later cuDNN of its major may stand in, it must be one that has code for the GPUs.
    void raise_cudnn(Candidate& build) const {
        if (build.cudnn.empty() || (build.brings_own_cuda && !build.row->flag("later_cudnn"))) return;
        for (const auto& gpu : question_.driver.gpus) {
            const Version first = first_cudnn_for(knowledge_, gpu.capability);
            if (first[0] == build.cudnn[0] && build.cudnn.size() > 1) build.cudnn = std::max(build.cudnn, first);
        }
    }

    void add_hardware_misfits(const PackageOptions& package, const FrameworkTables& tables, Candidate& build) const {
        const Driver& driver = question_.driver;
        if (auto misfit = driver_misfit(knowledge_, driver, build.cuda)) {
            // To select an older CUDA would not change what the framework was built for.
            misfit->fixes.erase(misfit->fixes.begin() + 1);
            build.misfits.push_back({"driver", {misfit->cause, misfit->fixes}});
        }
        Rows code = driver.gpus.empty() ? Rows() : tables.gpus;
        std::erase_if(code, [&](const Value* row) { return !build.cuda.starts_with(version_in(*row, "cuda")); });
        const Value* listed = first_covering(code, build.version);
        raise_cudnn(build);
        const Versions with = build.cudnn.empty() ? Versions() : Versions{{cudnn_name, build.cudnn}};
        const std::string owner = fmt::format("{} with CUDA {}", package.title(build), version_in(*build.row, "cuda"));
        for (const auto& gpu : driver.gpus) {
            const auto of_code =
                listed == nullptr ? std::nullopt : listed_code_misfit(knowledge_, owner, *listed, gpu, build.cuda);
            const auto of_cuda = gpu_misfit(knowledge_, gpu, build.cuda, with);
            const auto& misfit = !of_code || (of_cuda && of_cuda->severity < of_code->severity) ? of_cuda : of_code;
            // To select another CUDA would not change what the framework was built for.
            if (misfit) build.misfits.push_back({"GPU", finding(misfit->code, misfit->severity, misfit->cause, {})});
            if (!build.brings_own_cuda || !build.row->flag("later_cudnn")) continue;
            const Version without = first_cudnn_without(knowledge_, gpu.capability);
            if (without[0] == build.cudnn[0] && without > build.cudnn &&
                (build.cudnn_below.empty() || without < build.cudnn_below))
                build.cudnn_below = without;
        }
    }

    // The oldest first, since the answer is the least that will do.
    void add_cudnn() {
        std::set<Version> named{{}};
        for (const auto& package : packages_) {
            for (const auto& candidate : package.candidates) named.insert(candidate.cudnn.first(2));
        }
        for (const auto& line : demands_.constraints) {
            if (line.package == cudnn_name) named.insert(line.range.first_named().first(2));
        }
        refuse_too_many(named.size(), cudnn_name);
        PackageOptions& cudnn = packages_.emplace_back(PackageOptions{.name = cudnn_name, .is_series = true});
        for (const auto& version : named) cudnn.candidates.push_back({version});
    }

    const Knowledge& knowledge_;
    const Demands& demands_;
    const Question& question_;
    std::vector<PackageOptions> packages_;
};

}  // namespace

Problems Candidate::problems() const {
    Problems problems;
    for (const auto& misfit : misfits) problems.push_back(misfit.problem);
    return problems;
}

bool Candidate::is_in(const Value& other_row) const {
    return covers_release(other_row, version) && (brings_own_cuda || !other_row.flag("only_with_own_cuda"));
}

bool PackageOptions::meets(const Candidate& candidate, const Condition& condition) const {
    const Version& version = candidate.version;
    if (version.empty()) return false;
    if (condition.on == Condition::On::plain_build) return candidate.is_plain;
    if (condition.on == Condition::On::build) return condition.range.allows_some_of(candidate.cuda);
    return is_series ? condition.range.allows_some_of({version[0], version[1]}) : condition.range.allows(version);
}

CandidateSet PackageOptions::meeting(const Condition& condition) const {
    throw_if_interrupted();
    CandidateSet set;
    for (std::size_t at = 0; at < candidates.size(); ++at) set[at] = meets(candidates[at], condition);
    return set;
}

std::vector<PackageOptions> packages_for(const Knowledge& knowledge, const Demands& demands, const Question& question) {
    return Catalogue(knowledge, demands, question).take();
}

}  // namespace cudaenv
