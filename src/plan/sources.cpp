#include "plan/sources.hpp"

#include "platform/files.hpp"
#include "project/search.hpp"

namespace cudaenv {
namespace {

using Does = Instruction::Kind;
using Tool = ToolFile::Tool;

bool is_cited(const Project& project, const Decision& decision, const ProjectFile& file) {
    return std::ranges::any_of(decision.evidence, [&](const CitedLine& line) {
        return line.lost_to.empty() && line.file == project.name_of_file(file.path);
    });
}

bool counts(const Decision& decision, const std::string& group) {
    return group.empty() || holds(decision.groups, group);
}

bool asks_for_packages(const ProjectFile& file) {
    return std::ranges::any_of(file.statements, [](const Statement& statement) {
        return statement.kind == Statement::Kind::requirement && statement.requirement.package != "python";
    });
}

// One that the decision rests on, else the first that is no variant.
const ProjectFile* best_file(const Project& project, const Decision& decision, Reader reader) {
    for (const bool must_be_cited : {true, false}) {
        for (const auto& file : project.files) {
            const bool will_do = must_be_cited ? is_cited(project, decision, file) : counts(decision, file.group);
            if (file.reader == reader && will_do && asks_for_packages(file)) return &file;
        }
    }
    return nullptr;
}

const Instruction* first_that(const Project& project, Does kind) {
    const auto found = std::ranges::find_if(project.recipe, [&](const Instruction& instruction) {
        return instruction.kind == kind && !instruction.is_optional;
    });
    return found == project.recipe.end() ? nullptr : &*found;
}

// Many projects offer both a conda file and pip. The recipe, or else the answer, says which counts.
Path conda_file_of(const Project& project, const Decision& decision) {
    if (const Instruction* named = first_that(project, Does::conda_file)) return named->target;
    const ProjectFile* file = best_file(project, decision, read_conda_environment);
    if (file == nullptr) return {};
    const bool installs_framework =
        std::ranges::count(decision.needs.packages, ChosenPackage::Source::conda, &ChosenPackage::source) > 0;
    const bool has_other_way =
        first_that(project, Does::packages) != nullptr ||
        (!is_cited(project, decision, *file) && best_file(project, decision, read_pip_file) != nullptr);
    return installs_framework || !has_other_way ? file->path : Path();
}

Instruction packages_of(const Decision& decision, const ProjectFile& file) {
    Instruction instruction{.kind = Does::packages, .file = file.path, .line = 1};
    std::ranges::copy_if(file.statements, std::back_inserter(instruction.statements),
                         [&](const Statement& one) { return one.group == file.group || counts(decision, one.group); });
    return instruction;
}

Instruction requirements_in(const Project& project, const Path& file) {
    return {.kind = Does::packages,
            .file = file,
            .line = 1,
            .statements = {statement_about(Statement::Kind::include, project.name_of_file(file), 1)}};
}

const ProjectFile* file_at(const Project& project, const Path& path) {
    const auto found = std::ranges::find(project.files, path, &ProjectFile::path);
    return found == project.files.end() ? nullptr : &*found;
}

// A pyproject.toml often holds only the settings of a formatter, or an application's dependencies.
bool is_installable(const Project& project) {
    const auto toml = resolve_within({project.folder}, project.folder / "pyproject.toml");
    return is_file(project.folder / "setup.py") ||
           (toml && file_contains(*toml, "build-backend") && !file_contains(*toml, "package-mode = false") &&
            (file_contains(*toml, "[project]") || file_contains(*toml, "[tool.poetry]") ||
             is_file(project.folder / "setup.cfg")));
}

bool names_dependencies(const Project& project) {
    return std::ranges::any_of(project.files, [&](const ProjectFile& file) {
        return file.kind == FileKind::package && file.path.parent_path() == project.folder && asks_for_packages(file);
    });
}

class Gatherer {
public:
    Gatherer(const Project& project, const Question& question, const Decision& decision, const ToolFile& own,
             WantedList& list)
        : project_(project), decision_(decision), own_(own), list_(list), asked_to_build_(question.compiles) {}

    void gather() {
        const Path conda_file = conda_file_of(project_, decision_);
        const bool is_locked = own_.is_lock();
        if (const ProjectFile* file = file_at(project_, conda_file); file != nullptr && own_.tool == Tool::none)
            list_.add(packages_of(decision_, *file));
        if (!is_locked && conda_file.empty() && !recipe_names_files()) add_requirement_files();
        for (const auto& instruction : project_.recipe) {
            if (is_wanted(instruction, is_locked)) list_.add(instruction);
        }
        if (!is_locked) add_own_package();
    }

private:
    bool is_own_package(const Instruction& instruction) const {
        return instruction.kind == Does::local_package && is_same_file(instruction.target, project_.folder);
    }

    bool recipe_names_files() const {
        return std::ranges::any_of(project_.recipe, [&](const Instruction& instruction) {
            return !instruction.is_optional &&
                   (std::ranges::count(instruction.statements, Statement::Kind::include, &Statement::kind) > 0 ||
                    (is_own_package(instruction) && names_dependencies(project_)));
        });
    }

    bool is_wanted(const Instruction& instruction, bool is_locked) const {
        if (instruction.kind == Does::local_package && instruction.compiles && !is_own_package(instruction))
            return asked_to_build_.value_or(!instruction.is_optional);
        if (instruction.is_optional ||
            (is_locked && (instruction.kind == Does::packages || is_own_package(instruction))))
            return false;
        return instruction.kind == Does::packages || instruction.kind == Does::local_package ||
               instruction.kind == Does::other;
    }

    void add_requirement_files() {
        const ProjectFile* best = best_file(project_, decision_, read_pip_file);
        Paths files;
        // As for requirements.txt with requirements-gpu.txt.
        if (best != nullptr && !best->group.empty() && is_file(project_.folder / "requirements.txt"))
            files.push_back(project_.folder / "requirements.txt");
        if (best != nullptr) files.push_back(best->path);
        for (const auto& file : project_.files) {
            if (file.reader == read_pip_file && holds(decision_.groups, file.group)) add_once(files, file.path);
        }
        for (const auto& file : files) list_.add(requirements_in(project_, file));
    }

    void add_own_package() {
        if (std::ranges::any_of(list_.all, [&](const Wanted& one) {
                const Instruction& asked = one.instruction;
                return is_own_package(asked) ||
                       (asked.kind == Does::other && asked.folder == project_.folder && holds(asked.words, "setup.py"));
            }))
            return;
        if (!is_installable(project_)) {
            for (const char* name : {"pyproject.toml", "Pipfile"}) {
                if (const ProjectFile* file = file_at(project_, project_.folder / name))
                    list_.add(packages_of(decision_, *file));
            }
            return;
        }
        Instruction own = local_package_at(project_, project_.folder);
        own.file = project_.folder / (is_file(project_.folder / "setup.py") ? "setup.py" : "pyproject.toml");
        own.line = 1;
        own.extras = extras_of_package(project_, decision_);
        list_.add(own);
    }

    const Project& project_;
    const Decision& decision_;
    const ToolFile& own_;
    WantedList& list_;
    std::optional<bool> asked_to_build_;
};

Strings named_packages(const Project& project, const Fitter& fitter, const WantedList& list) {
    Strings named;
    for (const auto& wanted : list.all) {
        for (const auto& requirement : wanted.requirements) named.push_back(leading_name(requirement));
    }
    for (const auto& file : project.files) {
        if (file.kind > FileKind::package || file.kind == FileKind::requirements) continue;
        for (const auto& statement : file.statements) {
            if (statement.group.empty() && statement.kind == Statement::Kind::requirement)
                named.push_back(leading_name(fitter.requirement_for(statement)));
        }
    }
    return named;
}

}  // namespace

ToolFile file_for_own_tool(const Project& project, const Question& question, const Decision& decision) {
    if (!question.with.empty() || question.is_for_environment) return {};
    static const std::vector<std::pair<const char*, Tool>> locks{
        {"uv.lock", Tool::uv},    {"pixi.lock", Tool::pixi},      {"poetry.lock", Tool::poetry},
        {"pdm.lock", Tool::pdm},  {"Pipfile.lock", Tool::pipenv}, {"pylock.toml", Tool::pylock},
        {"pixi.toml", Tool::pixi}};
    for (const auto& [name, tool] : locks) {
        const bool gets_build = !decision.needs_pip_command || tool == Tool::pixi;
        if (file_at(project, project.folder / name) != nullptr && gets_build) return {tool, project.folder / name};
    }
    const Path conda_file = conda_file_of(project, decision);
    return {conda_file.empty() ? Tool::none : Tool::conda, conda_file};
}

Strings extras_of_package(const Project& project, const Decision& decision) {
    Strings extras;
    for (const auto& file : project.files) {
        for (const auto& statement : file.statements) {
            if (file.kind == FileKind::package && holds(decision.groups, statement.group) &&
                is_valid_name(statement.group))
                add_once(extras, statement.group);
        }
    }
    return extras;
}

void gather_wanted(const Project& project, const Question& question, const Decision& decision, const ToolFile& own,
                   WantedList& list) {
    Gatherer(project, question, decision, own, list).gather();
}

Strings add_imported_packages(const Project& project, const Fitter& fitter, WantedList& list) {
    Strings named = named_packages(project, fitter, list);
    // A package that lists its dependencies has left the others out on purpose.
    const bool lists_its_needs = names_dependencies(project);
    Instruction missing{.kind = Does::packages};
    Strings names;
    for (const auto& imported : project.program.imports) {
        if (imported.is_optional && (lists_its_needs || name_of(imported.file.parent_path()) == imported.module))
            continue;
        std::string package = fitter.package_behind(imported.module);
        if (const std::string name = normal_name(before(imported.module, "."));
            package.empty() && holds(project.listed_packages, name))
            package = leading_name(fitter.requirement_for(statement_from(name, 0)));
        if (fitter.is_chosen({.package = package})) continue;
        const auto is_named = [&](const std::string& one) { return holds(named, one); };
        if (package.empty() || is_named(package) || std::ranges::any_of(fitter.rivals_of(package), is_named)) continue;
        if (names.empty()) std::tie(missing.file, missing.line) = std::tie(imported.file, imported.line);
        named.push_back(package);
        names.push_back(package);
        missing.statements.push_back(statement_from(package, imported.line));
    }
    if (names.empty()) return {};
    // Before the local packages, whose set-up code may import them too.
    const auto first_local =
        std::ranges::find(list.all, Does::local_package, [](const Wanted& one) { return one.instruction.kind; }) -
        list.all.begin();
    const auto end = std::ssize(list.all);
    list.add(missing);
    std::rotate(list.all.begin() + first_local, list.all.begin() + end, list.all.end());
    return {fmt::format("the program imports {}, which no file of the project installs", join(names, ", "))};
}

}  // namespace cudaenv
