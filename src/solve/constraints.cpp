#include "solve/constraints.hpp"

#include "project/marker.hpp"
#include "solve/built_wheels.hpp"
#include "solve/frameworks.hpp"
#include "solve/frameworks_in_use.hpp"
#include "solve/held.hpp"
#include "solve/open_choices.hpp"
#include "solve/users_word.hpp"

namespace cudaenv {
namespace {

constexpr std::size_t most_constraints = 1'000;
// With those for other systems, which do not count.
constexpr std::size_t most_constraint_bytes = std::size_t{4} << 20;

bool is_for_elsewhere(const std::string& group, const Question& question) {
    Strings others{"mac*", "osx",      "darwin", "apple", "m1",   "jetson*", "l4t",      "doc",
                   "docs", "directml", "dml",    "intel", "ipex", "hip",     "openvino", "nocuda"};
    append(others, question.system().has_unix_builds ? Strings{"win", "win32", "win64", "windows"}
                                                     : Strings{"linux", "ubuntu*"});
    append(others, processor_of(question.platform) == "x86_64" ? Strings{"arm", "arm64", "aarch64", "sbsa", "ppc64le"}
                                                               : Strings{"amd64", "x86", "x64"});
    return names_other_hardware(group) ||
           std::ranges::any_of(split(group, '-'), [&](const std::string& word) { return matches_any(others, word); });
}

Authority authority_of(const Statement& statement, FileKind kind, bool is_optional) {
    if (statement.kind == Statement::Kind::mention || statement.kind == Statement::Kind::architecture)
        return Authority::prose;
    if (statement.kind == Statement::Kind::image) return Authority::base_image;
    if (kind >= FileKind::image) return kind == FileKind::image ? Authority::image_command : Authority::readme_command;
    if (is_optional) return Authority::optional_group;
    return statement.kind == Statement::Kind::replacement ? Authority::pin : Authority::install_file;
}

// Leaves what it says of CUDA itself.
void drop_python_side(const Statement& statement, Meaning& meaning) {
    std::erase_if(meaning.constraints, [&](const Constraint& line) {
        return line.framework != nullptr || line.package == python_package ||
               (statement.kind == Statement::Kind::requirement && !statement.from_conda);
    });
    meaning = {.constraints = meaning.constraints,
               .compiles = meaning.compiles && statement.kind == Statement::Kind::compiles,
               .is_unknown_image = meaning.is_unknown_image};
}

// Gathers what the statements mean, of those that are for this system and these groups.
class Collector {
public:
    Collector(const Knowledge& knowledge, const Project& project, const Question& question, Demands& demands)
        : knowledge_(knowledge), project_(project), question_(question), demands_(demands) {}

    void read(const ProjectFile& file) {
        found_.clear();
        for_cpu_.clear();
        for (const auto& statement : file.statements) {
            const bool is_optional = !statement.group.empty() && !holds(demands_.groups, statement.group) &&
                                     !is_extra_of_recipe(statement, file);
            if (is_optional && (!question_.extras.empty() || is_for_elsewhere(statement.group, question_))) continue;
            read(statement, file, is_optional);
        }
        const bool has_more_indexes = std::ranges::any_of(file.statements, [](const Statement& statement) {
            return statement.kind == Statement::Kind::index && statement.requirement.package.empty();
        });
        for (auto& constraint : found_) {
            if (constraint.on != Condition::On::release)
                for_cpu_.erase({constraint.framework, constraint.statement.group});
            if (has_more_indexes && constraint.statement.kind == Statement::Kind::only_index)
                constraint.is_hard = false;
        }
        for (const auto& constraint : found_) {
            if (!is_cancelled(constraint) && !joins_locked_entry(constraint))
                demands_.constraints.push_back(constraint);
        }
        for (const auto& [framework, group] : for_cpu_) {
            if (file.kind < FileKind::image && (group.empty() || holds(demands_.groups, group)))
                asked_for_cpu.insert(framework);
        }
    }

    Frameworks asked_for_cpu;  // by a file that installs the project
    Frameworks named_for_cpu;  // the same, or by a package that is only for the CPU
    Strings optional_packages;

private:
    void read(const Statement& statement, const ProjectFile& file, bool is_optional) {
        const Authority authority = authority_of(statement, file.kind, is_optional);
        Meaning meaning = meaning_of(knowledge_, statement, file, authority);
        if (!meaning.empty() && is_for_helper_script(file)) drop_python_side(statement, meaning);
        if (meaning.empty()) return;
        bytes_ += (meaning.constraints.size() + 1) * (sizeof(Constraint) + weight_of(statement));
        if (bytes_ > most_constraint_bytes || demands_.constraints.size() + found_.size() > most_constraints)
            throw Error(
                fmt::format("the lines that speak of CUDA or a framework are past the limit of {} lines or {} MiB",
                            most_constraints, most_constraint_bytes >> 20));
        const auto pythons = pythons_for(statement);
        if (!pythons) return;
        for (auto& constraint : meaning.constraints) {
            constraint.pythons = *pythons;
            constraint.statement.from_conda = constraint.statement.from_conda && is_conda_used();
            found_.push_back(std::move(constraint));
        }
        if (meaning.is_unclear && meaning.constraints.empty()) demands_.unclear.push_back(statement);
        if (meaning.is_unknown_image) demands_.unknown_images.push_back(statement);
        if (meaning.has_ceiling && pythons->clauses.empty()) demands_.with_ceilings.push_back(statement);
        if (!is_optional && !is_in_optional_step(statement, file)) add_building(statement, meaning);
        if (is_optional) add_once(optional_packages, statement.requirement.package);
        if (meaning.cpu_build_of == nullptr) return;
        if (authority == Authority::install_file) named_for_cpu.insert(meaning.cpu_build_of);
        if (authority == Authority::install_file && file.kind != FileKind::lock)
            demands_.cpu_builds.push_back(statement);
        // A CPU index or build holds for the whole file, unlike a package that is only for the CPU. A README gives
        // choices.
        const bool is_own_package =
            matches_any(meaning.cpu_build_of->texts("cpu_packages"), statement.requirement.package);
        if (!is_own_package && file.kind != FileKind::instructions)
            for_cpu_.emplace(meaning.cpu_build_of, statement.group);
    }

    void add_building(const Statement& statement, const Meaning& meaning) {
        if (meaning.compiles) demands_.compiled.push_back(statement);
        if (meaning.may_call_nvcc) demands_.nvcc_callers.push_back(statement);
        if (meaning.is_extension && has_compiled_code(knowledge_, statement.requirement, demands_.day))
            demands_.extensions.push_back(statement);
        if (meaning.brings_nvcc && is_conda_used()) demands_.own_nvcc.push_back(statement);
    }

    // conda would install what the file says, and not what the user or the environment does.
    bool is_conda_used() const { return question_.with.empty() && !question_.is_for_environment; }

    // Where the other language has no CUDA code, the project's main requirements are all that uses the GPU.
    bool is_for_helper_script(const ProjectFile& file) const {
        if (project_.program.is_python) return false;
        const bool is_main = file.group.empty() && file.path.parent_path() == project_.folder && !has_cuda_code_;
        return file.kind >= FileKind::image || (file.kind == FileKind::requirements && !is_main);
    }

    // Such as `pip install .[train]`. Among groups for several CUDAs the GPU chooses.
    bool is_extra_of_recipe(const Statement& statement, const ProjectFile& file) const {
        return file.kind == FileKind::package && question_.extras.empty() && cuda_in(statement.group).empty() &&
               std::ranges::any_of(project_.recipe,
                                   [&](const Instruction& step) {
                                       return !step.is_optional && step.target == file.path.parent_path() &&
                                              holds(step.extras, statement.group);
                                   }) &&
               !is_for_elsewhere(statement.group, question_);
    }

    bool is_in_optional_step(const Statement& statement, const ProjectFile& file) const {
        return file.kind == FileKind::instructions &&
               std::ranges::any_of(project_.recipe, [&](const Instruction& step) {
                   return step.is_optional && std::ranges::any_of(step.statements, [&](const Statement& one) {
                              if (one.kind == Statement::Kind::include)
                                  return one.requirement.address == project_.name_of_file(statement.file);
                              return step.file == statement.file &&
                                     one.requirement.text == statement.requirement.text &&
                                     (one.line == statement.line || step.line == statement.line);
                          });
               });
    }

    // None when its marker never holds here.
    std::optional<VersionRange> pythons_for(const Statement& statement) try {
        const std::string& marker = statement.requirement.marker;
        if (statement.file.empty() || marker.empty()) return VersionRange();
        std::optional<VersionRange> pythons;
        for (const auto& python : python_series()) {
            // A project means a recent patch release.
            MarkerValues values = marker_values(question_.system(), processor_of(question_.platform), python.text());
            values["python_full_version"] = values["implementation_version"] = end_of(python).text();
            if (marker_holds(marker, values))
                pythons = pythons ? pythons->or_else(whole_series(python)) : whole_series(python);
        }
        return pythons && pythons->clauses.size() == python_series().size() ? VersionRange() : pythons;
    } catch (const Error& error) {
        if (project_.folder.empty()) throw error.at(project_.place_of(statement));
        demands_.unclear.push_back(statement);
        demands_.unclear.back().requirement.text += " ; " + std::string(trim(statement.requirement.marker));
        return {};
    }

    bool is_cancelled(const Constraint& constraint) const {
        const Statement& statement = constraint.statement;
        const auto replaces = [&](const Constraint& other) {
            return other.statement.kind == Statement::Kind::replacement && other.package == constraint.package;
        };
        const bool is_cpu_wheel = constraint.on == Condition::On::plain_build &&
                                  plain_wheel_is_cpu(knowledge_, constraint.package, question_.platform,
                                                     statement.requirement.range.first_named());
        if (is_cpu_wheel || for_cpu_.contains({constraint.framework, statement.group})) return true;
        return statement.kind == Statement::Kind::requirement && !constraint.range.clauses.empty() &&
               std::ranges::any_of(found_, replaces);
    }

    // A lock holds the packages of every group and platform, so any one of its entries for a package will do.
    bool joins_locked_entry(const Constraint& entry) {
        const auto earlier = std::ranges::find_if(demands_.constraints, [&](const Constraint& other) {
            return entry.file->kind == FileKind::lock && other.file == entry.file && other.package == entry.package &&
                   other.on == entry.on && other.pythons.clauses == entry.pythons.clauses &&
                   other.statement.requirement.package == entry.statement.requirement.package;
        });
        if (earlier == demands_.constraints.end()) return false;
        if (earlier->range.clauses == entry.range.clauses) return true;
        earlier->range = earlier->range.or_else(entry.range);
        earlier->statement.requirement.text = entry.statement.requirement.package + ", in several versions";
        return true;
    }

    const Knowledge& knowledge_;
    const Project& project_;
    const Question& question_;
    Demands& demands_;
    bool has_cuda_code_ = std::ranges::any_of(project_.files, [](const ProjectFile& file) {
        return std::ranges::count(file.statements, Statement::Kind::compiles, &Statement::kind) > 0;
    });
    Constraints found_;
    std::set<std::pair<const Value*, std::string>> for_cpu_;  // by framework and group
    std::size_t bytes_ = 0;
};

}  // namespace

Demands constrain(const Knowledge& knowledge, const Project& project, const Question& question, const Strings& groups) {
    Demands demands{.groups = groups};
    if (question.as_of != "now") demands.day = question.as_of.empty() ? project.date : question.as_of;
    demands.as_of = demands.day;
    Constraints& constraints = demands.constraints;
    if (question.pin) constraints = meaning_of(knowledge, *question.pin, no_file(), Authority::pin).constraints;
    Collector collector(knowledge, project, question, demands);
    for (const auto& file : project.files) collector.read(file);
    // A lock does not say which of its packages are for an optional group, or for the CPU.
    const auto is_locked = [&](const Statement& statement) {
        return std::ranges::any_of(project.files, [&](const ProjectFile& file) {
            return file.kind == FileKind::lock && file.path == statement.file;
        });
    };
    for (Statements* statements : {&demands.compiled, &demands.extensions}) {
        std::erase_if(*statements, [&](const Statement& statement) {
            return is_locked(statement) && holds(collector.optional_packages, statement.requirement.package);
        });
    }
    if (!collector.optional_packages.empty()) std::erase_if(demands.nvcc_callers, is_locked);
    for (auto& constraint : constraints) {
        if (collector.asked_for_cpu.contains(constraint.framework) && constraint.use < Constraint::Use::named &&
            constraint.rank.authority == Authority::install_file)
            constraint.use = Constraint::Use::not_shown;
    }
    demands.compiles = question.compiles.value_or(!demands.compiled.empty());

    keep_frameworks_in_use(knowledge, project, question, collector.named_for_cpu, demands);
    weigh_prose(knowledge, demands);
    if (!question.as_of.empty()) demands.as_of = demands.day;
    if (!question.with.empty() || question.is_for_environment) keep_frameworks_asked_for(demands);
    add_users_word(knowledge, question, demands);
    add_environment(knowledge, project, question, demands);
    ask_for_any_cuda(knowledge, demands);
    wish_for_built_wheels(knowledge, question, demands);
    std::ranges::stable_sort(constraints, {}, &Constraint::rank);
    return demands;
}

std::vector<Strings> groups_to_try(const Project& project, const Question& question) {
    constexpr std::size_t most_tries = 20;
    std::set<std::string> known;
    std::vector<Strings> for_gpu;
    for (const auto& file : project.files) {
        for (const auto& statement : file.statements) {
            const std::string& group = statement.group;
            if (group.empty()) continue;
            known.insert(group);
            const bool names_gpu = matches_any({"*gpu*", "*cuda*", "*nvidia*"}, group) || !cuda_in(group).empty();
            if (names_gpu && file.kind < FileKind::image && for_gpu.size() < most_tries &&
                !is_for_elsewhere(group, question))
                add_once(for_gpu, Strings{group});
        }
    }
    if (question.extras.empty() && !for_gpu.empty()) return for_gpu;
    Strings named;
    for (const auto& extra : split(join(question.extras, ","), ',')) {
        if (extra.empty()) continue;
        named.push_back(normal_name(extra));
        if (known.contains(named.back())) continue;
        throw usage_error(
            fmt::format("the project has no optional group '{}'", extra),
            known.empty() ? "leave out --extra" : "write one of " + join({known.begin(), known.end()}, ", "));
    }
    return {named};
}

}  // namespace cudaenv
