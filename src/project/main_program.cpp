#include "project/main_program.hpp"

#include "platform/files.hpp"

namespace cudaenv {
namespace {

bool has_native_build(const SourceTree& tree) {
    const auto has = [&](const char* name) { return is_file(tree.folder / name); };
    return has("Cargo.toml") || has("CMakeLists.txt") || has("meson.build") || has("MODULE.bazel") ||
           has("WORKSPACE") || has("WORKSPACE.bazel") ||
           (tree.has_c_sources && (has("Makefile") || has("makefile") || has("GNUmakefile")));
}

// As train.py beside train.cu, which only shows what the real program should compute.
bool has_native_twin(Path file) {
    return is_file(file.replace_extension(".cu")) || is_file(file.replace_extension(".c")) ||
           is_file(file.replace_extension(".cpp"));
}

Paths python_files_where(const SourceTree& tree, const std::function<bool(const Path&, const std::string&)>& test) {
    Paths found;
    for (const auto& file : tree.python_files) {
        // Quicker than name_for(), for tens of thousands.
        const std::string name = lower(file.generic_string().substr(tree.folder.size()));
        if (test(file, std::string(name.starts_with('/') ? after(name, "/") : name))) found.push_back(file);
    }
    return found;
}

Paths top_scripts(const SourceTree& tree, const Strings& names) {
    return python_files_where(tree, [&](const Path& file, const std::string& name) {
        return (!contains(name, "/") || contains(names.front(), "/")) && std::ranges::count(name, '/') < 2 &&
               matches_any(names, name) && (name == "app.py" || !is_side_program(tree, file));
    });
}

// A README often does not say which folder it is run in.
std::optional<Path> script_called(const std::string& name, const WorkingFolder& folder, const SourceTree& tree) {
    constexpr std::size_t most_searched = 2'000;
    if (auto file = folder.find_file(name); file || folder.is_outside()) return file;
    const std::string ending = below("/", name).string();
    Paths found;
    for (std::size_t at = 0; at < std::min(tree.python_files.size(), most_searched); ++at) {
        if (tree.python_files[at].string().ends_with(ending)) found.push_back(tree.python_files[at]);
    }
    return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

// The __init__.py of each. Where one has the project's name, only that.
Paths top_packages(const SourceTree& tree) {
    Paths packages = python_files_where(tree, [&](const Path& file, const std::string& name) {
        const bool is_nested = matches_any({"src/*/*", "python/*/*"}, name);
        return (is_nested ? after(after(name, "/"), "/") : after(name, "/")) == "__init__.py" &&
               !tree.is_example_or_test(file) && !tree.is_vendored(file);
    });
    constexpr std::size_t most_packages = 20;
    packages.resize(std::min(packages.size(), most_packages));
    const auto is_foreign = [&](const Path& file) {
        return !holds(tree.own_names, normal_name(name_of(file.parent_path())));
    };
    if (!std::ranges::all_of(packages, is_foreign)) {
        std::erase_if(packages, is_foreign);
        return packages;
    }
    // Beside scripts, and with no setup.py, a folder such as utils is only their helper.
    if (tree.package_names.empty() && !top_scripts(tree, {"*"}).empty()) return {};
    std::erase_if(packages, [&](const Path& file) { return is_side_program(tree, file); });
    return packages;
}

}  // namespace

bool is_side_program(const SourceTree& tree, const Path& file) {
    static const Strings words = split(
        "setup conftest test tests eval* convert* export* demo* gradio* webui streamlit app download* prepar* "
        "preprocess* visuali* vis plot* bench* onnx* trt tensorrt metric* data dataset* hubconf launch* install* "
        "build* "
        "noxfile",
        ' ');
    const std::string name = normal_name(name_of(file));
    const auto is_side_word = [](const std::string& word) { return matches_any(words, word); };
    if (tree.is_example_or_test(file) || tree.is_vendored(file)) return true;
    if (name.starts_with("train") || name == "main-py") return false;
    // A folder of the project's own name may be called anything.
    const std::string folder = file.parent_path() == tree.folder ? "" : normal_name(name_of(file.parent_path()));
    return std::ranges::any_of(split(name, '-'), is_side_word) || matches_any({"*2onnx*", "*-to-*"}, name) ||
           (folder != "app" && !holds(tree.own_names, folder) && std::ranges::any_of(split(folder, '-'), is_side_word));
}

std::optional<Path> program_started_by(const Strings& bare, const WorkingFolder& folder, const SourceTree& tree) {
    static const Strings launchers{"python", "torchrun", "accelerate", "deepspeed", "mpirun", "mpiexec", "horovodrun",
                                   "srun",   "uv",       "poetry",     "pixi",      "pdm",    "./*.py"};
    if (bare.empty() || !matches_any(launchers, bare[0])) return std::nullopt;
    for (std::size_t at = 0; at < bare.size(); ++at) {
        if (bare[at].ends_with(".py") && !bare[at].starts_with('-')) return script_called(bare[at], folder, tree);
        if (at == 0 || (bare[at - 1] != "-m" && bare[at - 1] != "--module")) continue;
        for (const char* form : {"{}.py", "{}/__main__.py", "src/{}.py", "src/{}/__main__.py"}) {
            if (auto file = folder.find_file(replace_all(form, "{}", replace_all(bare[at], ".", "/")))) return file;
        }
    }
    return std::nullopt;
}

MainProgram find_main_program(const SourceTree& tree, const Paths& run_by_readme) {
    const Paths trainers = top_scripts(tree, {"train*", "main.py"});
    const bool has_python_program = !std::ranges::all_of(run_by_readme, has_native_twin) ||
                                    (!trainers.empty() && std::ranges::none_of(trainers, has_native_twin));
    if (has_native_build(tree) && tree.package_names.empty() && !has_python_program) return {.is_python = false};
    if (!run_by_readme.empty()) return {run_by_readme, trainers};
    MainProgram main{top_scripts(tree, {"train*", "main*", "run*", "app*"})};
    if (!main.starts.empty()) return main;
    main.starts = top_packages(tree);
    const bool is_library = !main.starts.empty();
    if (!is_library) main.starts = top_scripts(tree, {"*"});
    if (main.starts.empty()) main.starts = top_scripts(tree, {"*/train*", "*/main.py"});
    if (!is_library && !main.starts.empty()) return main;
    main.others = python_files_where(tree, [&](const Path& file, const std::string& /*name*/) {
        const auto holds_it = [&](const Path& start) { return is_within(file, start.parent_path()); };
        return !is_library || std::ranges::any_of(main.starts, holds_it);
    });
    return main;
}

}  // namespace cudaenv
