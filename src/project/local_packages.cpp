#include "project/local_packages.hpp"

#include "platform/host.hpp"
#include "project/imports.hpp"

namespace cudaenv {
namespace {

bool is_local_package(const Instruction& one) {
    return one.kind == Instruction::Kind::local_package;
}

Path cuda_source_of(const SourceTree& tree, const Path& package) {
    const auto found = std::ranges::find_if(tree.cuda_files, [&](const Path& file) {
        return is_within(file, package) &&
               (package != tree.folder || (!tree.is_vendored(file) && !tree.is_example_or_test(file)));
    });
    return found == tree.cuda_files.end() ? Path() : *found;
}

bool package_compiles(const SourceTree& tree, const Path& package) {
    static const Strings frameworks{"torch", "tensorflow", "paddle", "mxnet", "jax", "cupy"};
    if (tree.absent_submodule_at(package) != nullptr || !cuda_source_of(tree, package).empty()) return true;
    return std::ranges::any_of(read_imports(tree.text_in(package / "setup.py")), [](const ImportLine& line) {
        return holds(frameworks, before(line.import.module, "."));
    });
}

// The folders that a requirements or conda file installs.
Paths folders_named_by_files(const Project& project, const SourceTree& tree) {
    constexpr std::size_t most_folders = 100;
    Paths folders;
    for (const auto& file : project.files) {
        for (const auto& statement : file.statements) {
            const std::string_view name = before(statement.requirement.address, "[");
            if (file.kind >= FileKind::image || statement.kind != Statement::Kind::requirement) continue;
            if (const auto place = folders.size() < most_folders ? tree.place_of(tree.folder, name) : std::nullopt)
                folders.push_back(*place);
        }
    }
    return folders;
}

// 0 for none.
std::size_t line_of_extension(const std::string& script) try {
    if (!contains(script, "CUDAExtension")) return 0;
    const Statements statements = read_setup_py(script, "setup.py");
    const auto found = std::ranges::find(statements, Statement::Kind::compiles, &Statement::kind);
    return found == statements.end() ? 0 : found->line;
} catch (const PastLimit&) {
    return 0;
}

// PyTorch then compiles it at the first run, if it was not installed.
bool builds_itself(const SourceTree& tree, const Path& package) {
    constexpr std::size_t most_read = 20;
    std::size_t read = 0;
    const std::string start = package.string() + static_cast<char>(Path::preferred_separator);
    return std::ranges::any_of(tree.python_files, [&](const Path& file) {
        return file.string().starts_with(start) && ++read <= most_read &&
               matches_any({"*cpp_extension import load*", "*cpp_extension.load*"}, tree.text_in(file));
    });
}

bool is_imported(const Program& program, const std::string& script) {
    const Strings names = names_given_in(script);
    return std::ranges::any_of(program.used_by_main,
                               [&](const std::string& used) { return holds(names, normal_name(used)); });
}

void add_forgotten_extensions(Project& project, const SourceTree& tree) {
    constexpr std::size_t most_scripts = 50;
    Paths covered = folders_named_by_files(project, tree);
    for (const auto& one : project.recipe) {
        if (is_local_package(one)) covered.push_back(one.target);
        if (one.kind == Instruction::Kind::build) covered.push_back(one.folder);
    }
    const bool top_has_extension = line_of_extension(tree.text_in(tree.folder / "setup.py")) > 0;
    std::size_t scripts = 0;
    for (const auto& file : tree.python_files) {
        const Path folder = file.parent_path();
        if (name_of(file) != "setup.py" || folder == tree.folder || holds(covered, folder) ||
            tree.is_example_or_test(file) || ++scripts > most_scripts)
            continue;
        const std::string script = tree.text_in(file);
        const std::size_t line = line_of_extension(script);
        if (line == 0) continue;
        // A copy of another project brings extensions that this one may never use.
        const bool is_doubtful = tree.is_vendored(file) || top_has_extension;
        project.recipe.push_back(
            {.kind = Instruction::Kind::local_package,
             .file = file,
             .line = line,
             .words = {"pip", "install", "-e", "."},
             .folder = folder,
             .target = folder,
             .is_editable = true,
             .is_optional = builds_itself(tree, folder) || (is_doubtful && !is_imported(project.program, script))});
    }
}

bool installs_only_for_python(const Instruction& one) {
    static const Strings build_tools{"cmake", "ninja", "meson", "conan"};
    const auto serves_build = [](const Statement& statement) {
        return statement.from_conda || holds(build_tools, statement.requirement.package);
    };
    return is_local_package(one) || !std::ranges::all_of(one.statements, serves_build);
}

bool suggests_cuda(const SourceTree::Submodule& submodule) {
    static const Strings signs{"*cuda*", "*gpu*", "*kernel*", "*rasteriz*", "*-cu", "cu-*"};
    return matches_any(signs, normal_name(name_of(submodule.folder))) ||
           matches_any(signs, repository_name(submodule.address));
}

// Those of the optional packages, unless something else builds them.
Paths never_built_folders(const Project& project, const SourceTree& tree) {
    Paths needed = folders_named_by_files(project, tree);
    Paths optional;
    for (const auto& one : project.recipe) {
        if (is_local_package(one) && one.target != tree.folder)
            add_once(one.is_optional ? optional : needed, one.target);
    }
    std::erase_if(optional, [&](const Path& folder) { return holds(needed, folder) || builds_itself(tree, folder); });
    for (const auto& one : project.recipe) {
        if (one.kind == Instruction::Kind::other && !one.is_optional &&
            matches_pattern("*setup.py *--no*cuda*", join(one.words, " ")))
            optional.push_back(one.folder);
    }
    return optional;
}

Statement compiles_by(const std::string& text, const Path& file, std::size_t line) {
    Statement statement = statement_about(Statement::Kind::compiles, text, line);
    statement.file = file;
    return statement;
}

}  // namespace

void complete_recipe(Project& project, const SourceTree& tree) {
    add_forgotten_extensions(project, tree);
    for (auto& one : project.recipe) {
        throw_if_interrupted();
        if (is_local_package(one)) one.compiles = package_compiles(tree, one.target);
        if (!project.program.is_python && installs_only_for_python(one)) one.is_optional = true;
    }
}

Statements settle_compiling(Project& project, const SourceTree& tree, const Path& nearest) {
    const Paths optional = never_built_folders(project, tree);
    const auto is_optional = [&](const Path& path) {
        return std::ranges::any_of(optional, [&](const Path& folder) { return is_within(path, folder); });
    };
    for (auto& file : project.files) {
        std::erase_if(file.statements, [&](const Statement& statement) {
            if (statement.kind != Statement::Kind::compiles) return false;
            const auto place = tree.place_of(tree.folder, before(statement.requirement.address, "["));
            return is_optional(statement.file) || (file.kind == FileKind::instructions && place && is_optional(*place));
        });
    }
    Path source = nearest;
    if (is_optional(nearest)) {
        const auto other = std::ranges::find_if(tree.cuda_files, [&](const Path& file) {
            return !is_optional(file) && !tree.is_vendored(file) && !tree.is_example_or_test(file);
        });
        source = other == tree.cuda_files.end() ? Path() : *other;
    }
    if (!source.empty()) return {compiles_by("CUDA source code", source, 1)};
    for (const auto& one : project.recipe) {
        if (!is_local_package(one) || one.is_optional || one.target == tree.folder) continue;
        const auto* submodule = tree.absent_submodule_at(one.target);
        if (submodule != nullptr ? suggests_cuda(*submodule) : !cuda_source_of(tree, one.target).empty())
            return {compiles_by(tree.name_for(one.target), one.file, one.line)};
    }
    return {};
}

}  // namespace cudaenv
