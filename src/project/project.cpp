#include "project/project.hpp"

#include "core/choice.hpp"
#include "platform/files.hpp"
#include "platform/host.hpp"
#include "project/history.hpp"
#include "project/local_packages.hpp"
#include "project/main_program.hpp"
#include "project/native_build.hpp"
#include "project/search.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

constexpr std::size_t largest_project_lock = std::size_t{16} << 20;
constexpr std::size_t largest_project_file = std::size_t{4} << 20;
constexpr std::size_t most_project_bytes = std::size_t{48} << 20;
constexpr std::size_t most_includes = 200;

// What a README or a script installs from such a place is not the project.
bool is_beside_project(std::string_view name) {
    return matches_any(
        {"*example*", "*demo*", "*tutorial*", "*bench*", "test*", "*/test*", "doc/*", "docs/*", "*/docs/*"},
        lower(name));
}

// Reads files with those that they include, and nothing outside `tops`. One budget covers them all.
class FileReader {
public:
    FileReader(Project& project, Paths tops) : project_(project), tops_(std::move(tops)) {}

    void read(ProjectFile& file) {
        seen_.clear();
        try {
            read_into(file.statements, file, Statement::Kind::requirement);
        } catch (const Error& error) {
            throw_if_interrupted();
            if (project_.folder.empty()) throw;
            if (!file.is_guess) project_.unread.push_back(error.problem());
        }
    }

    // pip builds a folder that a requirement names, even one among the vendored code.
    void add_local_sources(ProjectFile& file) {
        constexpr std::size_t most_searches = 20;
        for (std::size_t at = 0, end = file.statements.size(); at < end && searched_.size() < most_searches; ++at) {
            throw_if_interrupted();
            const Statement statement = file.statements[at];
            const std::string name(before(statement.requirement.address, "["));
            if (statement.kind != Statement::Kind::requirement || name.empty()) continue;
            if (file.kind >= FileKind::image && is_beside_project(name)) continue;
            const auto source = resolve_within({project_.folder}, project_.folder / name);
            if (!source || *source == project_.folder || !is_folder(*source) || holds(searched_, *source)) continue;
            searched_.push_back(*source);
            if (search_project(*source).cuda_source.empty()) continue;
            file.statements.push_back(statement);
            file.statements.back().kind = Statement::Kind::compiles;
            ProjectFile script{.path = *source / "setup.py", .reader = read_architectures, .is_guess = true};
            read(script);
            append(file.statements, script.statements);
        }
    }

private:
    std::string text_in(const Path& real, const ProjectFile& file) {
        const std::size_t limit = file.kind == FileKind::lock ? largest_project_lock : largest_project_file;
        if (bytes_ >= most_project_bytes) throw PastLimit(fmt::format("{} MiB in all", most_project_bytes >> 20));
        const auto bytes = is_file(real) ? read_file(real, limit) : std::nullopt;
        if (!bytes) throw Error(fmt::format("there is no file {}", file.path));
        bytes_ += bytes->size();
        return decode_text(*bytes);
    }

    // A requirement becomes a `kind`.
    Statements statements_in(const Path& real, const ProjectFile& file, Statement::Kind kind) try {
        Statements found = file.reader(text_in(real, file), project_.name_of_file(file.path));
        Allowance spent = allowance_;
        for (auto& statement : found) {
            statement.file = file.path;
            if (statement.group.empty()) statement.group = file.group;
            if (statement.kind == Statement::Kind::requirement) statement.kind = kind;
            spent.spend_on(statement);
        }
        allowance_ = spent;
        return found;
    } catch (const PastLimit& limit) {
        throw Error(fmt::format("{} is past the limit of {}", file.path, limit.what()));
    }

    void read_into(Statements& all, const ProjectFile& file, Statement::Kind kind) {
        const auto real = resolve_within(tops_, file.path);
        if (!real)
            throw Error(fmt::format("{} leads outside the project, so it is not read", file.path),
                        {by_hand("if you trust that file, copy it into the project")});
        if (holds(seen_, *real)) return;
        seen_.push_back(*real);
        const bool is_script = file.kind >= FileKind::image || file.reader == read_setup_py;
        for (auto& statement : statements_in(*real, file, kind)) {
            if (statement.kind < Statement::Kind::include || statement.kind == Statement::Kind::unreadable) {
                all.push_back(std::move(statement));
            } else if (is_script) {
                include_if_new(all, statement);
            } else {
                include(all, statement, kind, file.path.parent_path());
            }
        }
    }

    // A script may name a file that is found by itself, or that exists only in an image.
    void include_if_new(Statements& all, Statement line) {
        const std::string name = line.requirement.address;
        if (is_beside_project(name)) return;
        const auto is_found = [&](const auto& test) {
            return std::ranges::any_of(project_.files, test, &ProjectFile::path);
        };
        for (const Path& folder : {line.file.parent_path(), project_.folder}) {
            const auto real = ++script_includes_ > most_includes ? std::nullopt : resolve_within(tops_, folder / name);
            if (!real || !is_file(*real)) continue;
            if (!is_found([&](const Path& path) { return path == *real; }))
                include(all, line, Statement::Kind::requirement, folder);
            return;
        }
        line.kind = Statement::Kind::unreadable;
        if (!is_found([&](const Path& path) { return name.ends_with(name_of(path)); })) all.push_back(line);
    }

    bool is_missing(const Path& path) const {
        const auto real = resolve_within(tops_, path);
        return real && !is_file(*real);
    }

    void include(Statements& all, const Statement& line, Statement::Kind kind, const Path& folder) {
        const std::string& name = line.requirement.address;
        const Path named = replace_all(name.starts_with("file:") ? after(name, "file:") : name, "\\", "/");
        const Path path = named.is_absolute() ? named : folder / named;
        if (line.kind == Statement::Kind::include_constraints) kind = Statement::Kind::constraint;
        if (line.kind == Statement::Kind::include_replacements) kind = Statement::Kind::replacement;
        try {
            if (++includes_ > most_includes) throw Error(fmt::format("over {} files are included", most_includes));
            if (contains(name, "://")) throw Error(fmt::format("{} is an address, which cudaenv does not fetch", name));
            read_into(all, {.path = path, .group = line.group}, kind);
        } catch (const Error& error) {
            throw_if_interrupted();
            // A missing constraints file only leaves the choice wider.
            if (project_.folder.empty() && (line.kind != Statement::Kind::include_constraints || !is_missing(path)))
                throw error.at(project_.place_of(line));
            if (includes_ <= most_includes + 1)
                project_.unread.push_back(error.problem().led_by(project_.place_of(line)));
        }
    }

    Project& project_;
    Paths tops_;
    Paths seen_;
    Paths searched_;
    std::size_t includes_ = 0;
    std::size_t script_includes_ = 0;
    std::size_t bytes_ = 0;
    Allowance allowance_;
};

Statements read_python_version(std::string_view text, const std::string& /*file*/) {
    return {statement_from(fmt::format("python={}", Version::leading(trim(text))), 1)};
}

Paths paths_of(const Project& project, FileKind first, FileKind last) {
    Paths paths;
    for (const auto& file : project.files) {
        if (file.kind >= first && file.kind <= last && !(file.is_guess && file.statements.empty()))
            paths.push_back(file.path);
    }
    return paths;
}

std::vector<ProjectFile> files_named_by_recipe(const Project& project) {
    std::vector<ProjectFile> named;
    for (const auto& one : project.recipe) {
        if (one.is_optional || !project.program.is_python) continue;
        if (one.kind == Instruction::Kind::conda_file)
            named.push_back({one.target, FileKind::environment, read_conda_environment});
        for (const auto& statement : one.statements) {
            const Path path = below(project.folder, statement.requirement.address);
            if (statement.kind == Statement::Kind::include && is_file(path)) named.push_back({path});
        }
    }
    return named;
}

// A file that the recipe names installs the project, wherever it lies, and goes before the others of its kind.
void add_and_rank_files(Project& project, const Paths& pages) {
    const auto named = files_named_by_recipe(project);
    const auto find_or_add = [&](const ProjectFile& file) -> ProjectFile& {
        const auto found = std::ranges::find(project.files, file.path, &ProjectFile::path);
        return found == project.files.end() ? project.files.emplace_back(file) : *found;
    };
    for (const auto& page : pages) find_or_add({page, FileKind::instructions, read_instructions});
    for (const auto& file : named) {
        ProjectFile& found = find_or_add(file);
        found.is_guess = false;
        // Among files for several CUDAs the GPU chooses, and not the README's example.
        if (cuda_in(found.group).empty()) found.group.clear();
    }
    std::ranges::stable_sort(project.files, {}, [&](const ProjectFile& file) {
        return std::tuple(file.kind, std::ranges::count(named, file.path, &ProjectFile::path) == 0,
                          !file.group.empty());
    });
}

std::string date_of(const Project& project, const Path& top, const MainProgram& main, const Variables& variables) {
    Paths of_recipe;
    for (const auto& one : project.recipe) add_once(of_recipe, one.file);
    for (const Paths& files :
         {paths_of(project, FileKind::lock, FileKind::package), of_recipe, main.starts, main.others}) {
        if (std::string day = day_of_last_change(top, files, variables); !day.empty()) return day;
    }
    return "";
}

}  // namespace

std::string Project::name_of_file(const Path& file) const {
    return folder.empty() ? file.string() : file.lexically_normal().lexically_relative(folder).generic_string();
}

std::string Project::place_of(const Statement& statement) const {
    return statement.file.empty() ? "" : fmt::format("{}, line {}", name_of_file(statement.file), statement.line);
}

Project read_project(const Path& folder, const Path& home, const Variables& variables) {
    if (!is_folder(folder)) throw Error(fmt::format("there is no folder {}", folder));
    Project project{real_path(folder)};
    FolderSearch search = search_project(project.folder);
    project.files = std::move(search.files);
    if (is_file(project.folder / ".python-version"))
        project.files.push_back({project.folder / ".python-version", FileKind::environment, read_python_version});
    const SourceTree tree = list_sources(project.folder, top_of_project(project.folder, home));
    for (const auto& submodule : tree.absent_submodules) project.absent_submodules.push_back(submodule.folder);
    const Walk walk = walk_readme(tree, paths_of(project, FileKind::instructions, FileKind::instructions));
    const MainProgram main = find_main_program(tree, walk.programs);
    project.recipe = walk.recipe;
    project.program = read_program(tree, main, project.recipe);
    project.listed_packages = read_listed_packages(tree.text_in(project.folder / "README.md"));
    add_and_rank_files(project, walk.pages);
    FileReader reader(project, {tree.top});
    for (auto& file : project.files) {
        reader.read(file);
        reader.add_local_sources(file);
    }
    complete_recipe(project, tree);
    project.date = date_of(project, tree.top, main, variables);
    Statements compiles = settle_compiling(project, tree, search.cuda_source);
    if (compiles.empty() && !project.program.is_python) compiles = cuda_option_of(project);
    if (!compiles.empty()) project.files.push_back({.kind = FileKind::build, .statements = compiles});
    if (!search.is_complete)
        project.unread.push_back(
            {"the project has more files than cudaenv looks at, so some are left out",
             {by_hand("move its data into a subfolder, or add --build if it compiles CUDA code")}});
    return project;
}

Project read_requirements(const Strings& texts, const Path& home) {
    const auto names_file = [](const std::string& text) {
        return is_file(text) || matches_any({"*.txt", "*.in"}, lower(text));
    };
    Paths tops;
    for (const auto& text : texts) {
        if (names_file(text)) tops.push_back(top_of_named_file(text, home));
    }
    Project project;
    FileReader reader(project, tops);
    for (const auto& text : texts) {
        if (!names_file(text)) {
            project.files.push_back({.statements = {{.requirement = parse_requirement(text)}}});
            continue;
        }
        ProjectFile& file = project.files.emplace_back(recognise_project_file(text).value_or(ProjectFile{text}));
        if (file.kind == FileKind::instructions) file = {text};
        file.group.clear();
        reader.read(file);
    }
    return project;
}

}  // namespace cudaenv
