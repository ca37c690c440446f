#include "workflows/project_imports.hpp"

#include "platform/files.hpp"
#include "python/environment.hpp"

namespace cudaenv {
namespace {

// An editable package has them beside its sources. Those for another Python are not its own.
void add_files_in_place(const Path& folder, const Version& python, int depth, Paths& files) {
    constexpr std::size_t most_in_folder = 1'000;
    constexpr int deepest = 4;
    const Strings tagged{fmt::format("*.cpython-{}{}*.so", python[0], python[1]),
                         fmt::format("*.cp{}{}-*.pyd", python[0], python[1])};
    for (const auto& [name, is_folder] : list_some(folder, most_in_folder)) {
        if (!is_folder && matches_any(tagged, name)) files.push_back(folder / name);
        const bool is_apart =
            name == "build" || is_present(folder / name / "setup.py") || is_present(folder / name / "pyvenv.cfg");
        if (is_folder && depth < deepest && !name.starts_with('.') && !is_apart)
            add_files_in_place(folder / name, python, depth + 1, files);
    }
}

// Of the packages that were installed from a folder.
Paths installed_compiled_files(const Environment& environment) {
    Paths files;
    for (const auto& packages : environment.site_packages) {
        for (const auto& origin : find_paths(packages, "*.dist-info/direct_url.json")) {
            if (!file_contains(origin, "dir_info") || !file_contains(origin.parent_path() / "INSTALLER", "uv"))
                continue;
            for (const auto& line : split_lines(read_file(origin.parent_path() / "RECORD").value_or(""))) {
                if (matches_any({"*.cpython-*.so", "*.pyd"}, before(line, ",")))
                    files.push_back(packages / std::string(before(line, ",")));
            }
        }
    }
    return files;
}

bool is_provided_by(const Recipe& local_packages, const Path& project, const std::string& name) {
    return std::ranges::any_of(local_packages, [&](const Instruction& package) {
        return package.target != project &&
               (name_of(package.target) == name || is_present(package.target / name / "__init__.py"));
    });
}

}  // namespace

std::vector<FrameworkOptions::Import> imports_to_try(const Project& project, const Recipe& local_packages,
                                                     const Path& environment) {
    std::vector<FrameworkOptions::Import> imports;
    const auto add = [&](const Import& imported, bool is_optional) {
        const std::string statement =
            imported.names.empty() ? "import " + imported.module
                                   : fmt::format("from {} import {}", imported.module, join(imported.names, ", "));
        if (imported.module == "__future__") return;
        imports.push_back({statement, fmt::format("{}, line {}", project.name_of_file(imported.file), imported.line),
                           is_optional ? std::string(before(imported.module, ".")) : ""});
    };
    for (const auto& imported : project.program.imports) add(imported, imported.is_optional);
    for (const auto& imported : project.program.of_local_names) {
        if (is_provided_by(local_packages, project.folder, std::string(before(imported.module, "."))))
            add(imported, true);
    }
    const Environment python = environment_at(environment);
    Paths compiled = local_packages.empty() ? Paths() : installed_compiled_files(python);
    for (const auto& package : local_packages) {
        if (package.compiles && package.is_editable)
            add_files_in_place(package.target, python.python_version(), 0, compiled);
    }
    // The loader finds a missing symbol, also in a file that is no module.
    for (const auto& file : compiled)
        imports.push_back({fmt::format("import ctypes; ctypes.CDLL({})", to_json(file.string())), name_of(file)});
    return imports;
}

}  // namespace cudaenv
