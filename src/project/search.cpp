#include "project/search.hpp"

#include <deque>

#include "core/choice.hpp"
#include "platform/files.hpp"
#include "platform/host.hpp"
#include "platform/system.hpp"
#include "project/native_readers.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

constexpr std::size_t most_in_top_folder = 10'000;
constexpr std::size_t most_in_folder = 1'000;
constexpr std::size_t most_entries = 200'000;
constexpr std::size_t most_project_files = 200;
constexpr int deepest_source = 10;
constexpr int deepest_project_file = 2;
constexpr int deepest_image = 3;

struct FileRule {
    Strings names;
    FileKind kind;
    Reader reader;
    bool has_variants = false;
};

const std::vector<FileRule>& file_rules() {
    static const std::vector<FileRule> rules{
        {{"uv.lock", "poetry.lock", "pdm.lock"}, FileKind::lock, read_toml_lock},
        {{"pylock.toml", "pylock.*.toml"}, FileKind::lock, read_toml_lock, true},
        {{"pipfile.lock", "pixi.lock", "conda-lock.yml"}, FileKind::lock, read_yaml_lock},
        {{"pixi.toml"}, FileKind::environment, read_toml_project},
        {{"uv.toml"}, FileKind::requirements, read_toml_project},
        {{"pyproject.toml", "pipfile"}, FileKind::package, read_toml_project},
        {{"setup.py"}, FileKind::package, read_setup_py},
        {{"setup.cfg"}, FileKind::package, read_setup_cfg},
        {{"cmakelists.txt"}, FileKind::build, read_cmake_lists},
        {{"makefile", "gnumakefile", "makefile.config", "makefile.config.example"}, FileKind::build, read_makefile},
        {{"meson.build"}, FileKind::build, read_meson_build},
        {{"cargo.toml"}, FileKind::build, read_cargo_manifest},
        {{"build.rs"}, FileKind::build, read_cargo_script},
        {{".bazelrc", "module.bazel", "workspace", "workspace.bazel"}, FileKind::build, read_bazel_file},
        {{"*env*.yml", "*env*.yaml", "*conda*.yml", "*conda*.yaml", "requirements*.yml", "requirements*.yaml"},
         FileKind::environment,
         read_conda_environment,
         true},
        {{"*requirement*.txt", "*requirement*.in", "req.txt", "reqs*.txt", "spec-file.txt"},
         FileKind::requirements,
         read_pip_file,
         true},
        {{"dockerfile", "dockerfile.*", "dockerfile-*", "dockerfile_*", "*.dockerfile", "containerfile"},
         FileKind::image,
         read_dockerfile,
         true},
        {{"readme", "readme.md", "readme.rst", "readme.txt", "install.md", "get*started.md", "installation.md",
          "install*.sh", "setup*.sh"},
         FileKind::instructions,
         read_instructions}};
    return rules;
}

// The words of a name that do not just say what kind of file it is.
std::string variant_in(const std::string& name) {
    static const Strings usual = split(
        " requirement* req reqs env environment* conda *erfile txt in yml yaml toml pip pylock spec file "
        "base main core common runtime prod default build install lock frozen",
        ' ');
    Strings words = split(normal_name(name), '-');
    std::erase_if(words, [](const std::string& word) { return matches_any(usual, word); });
    return join(words, "-");
}

bool is_left_out(const Path& folder) {
    static const Strings names{".*",         "3rd*party", "third*party*", "extern",    "external*",     "vendor*",
                               "submodules", "deps",      "_deps",        "*example*", "samples",       "demo",
                               "demos",      "tutorial*", "notebooks",    "test",      "tests",         "benchmark*",
                               "build",      "dist",      "node_modules", "venv",      "site-packages", "__pycache__"};
    const std::string name = lower(name_of(folder));
    return matches_any(names, name) && name != ".devcontainer";
}

bool is_usual_place(const Path& folder) {
    static const Strings names{"docker*", ".devcontainer", "container*", "env",   "envs",   "environment*",
                               "conda*",  "req*",          "install*",   "setup", "python", "scripts"};
    return matches_any(names, lower(name_of(folder)));
}

// The names are given, so that nothing depends on which of a million files the system lists first.
void add_usual_names(const Path& folder, std::vector<FolderEntry>& entries) {
    for (const auto& name :
         split("uv.lock poetry.lock pdm.lock pixi.lock Pipfile.lock pixi.toml environment.yml environment.yaml "
               "requirements.txt uv.toml pyproject.toml Pipfile setup.py setup.cfg CMakeLists.txt Dockerfile "
               "Makefile meson.build Cargo.toml MODULE.bazel .bazelrc README.md docker requirements env src csrc",
               ' ')) {
        if (is_present(folder / name) && std::ranges::count(entries, name, &FolderEntry::name) == 0)
            entries.push_back({name, is_real_folder(folder / name)});
    }
}

struct Visit {
    Path folder;
    int depth = 0;
    bool may_hold_files = true;
    std::optional<FileKind> only;  // the one kind that counts there
};

Visit visit_below(const Visit& visit, const Path& folder) {
    const int depth = visit.depth + 1;
    if (!visit.may_hold_files || visit.only || depth > deepest_image || names_other_hardware(name_of(folder)))
        return {folder, depth, false};
    if (depth == 1 && holds(Strings{"src", "source", "cuda", "gpu", "cpp"}, lower(name_of(folder))))
        return {folder, depth, true, FileKind::build};
    // As in docker/standalone/gpu.
    if (depth > deepest_project_file) return {folder, depth, true, FileKind::image};
    return {folder, depth,
            depth > 1 ? matches_any({"docker*", "container*"}, lower(name_of(visit.folder))) : is_usual_place(folder)};
}

void look_at_file(const Visit& visit, const std::string& name, FolderSearch& search) {
    const Path path = visit.folder / name;
    if (search.cuda_source.empty() && name.ends_with(".cu")) search.cuda_source = path;
    const bool is_guide = visit.depth == 1 && matches_any({"doc/install*", "docs/install*"},
                                                          lower(fmt::format("{}/{}", name_of(visit.folder), name)));
    if ((!visit.may_hold_files && !is_guide) || name.starts_with("._")) return;
    auto file = recognise_project_file(path);
    // A conda environment may have any name.
    if (!file && visit.depth == 0 && matches_any({"*.yml", "*.yaml"}, name) && !name.starts_with('.'))
        file = {.path = path,
                .kind = FileKind::environment,
                .reader = read_conda_environment,
                .group = variant_in(name),
                .is_guess = true};
    if (!file || !is_file(path) || (visit.only && file->kind != visit.only)) return;
    if (name.ends_with(".example") && is_file(visit.folder / path.stem())) return;
    if (search.files.size() == most_project_files) search.is_complete = false;
    if (search.files.size() < most_project_files) search.files.push_back(*file);
}

bool holds_home(const Path& folder, const Path& home) {
    return !folder.has_relative_path() || (!home.empty() && is_within(real_path(home), folder));
}

Path in_full(const Path& path) {
    return path.is_absolute() ? path : real_path(".") / path;
}

bool names_server(const Path& path) {
    return path.generic_string().starts_with("//");
}

// real_path() leaves a path as it is when it fails, as it does for links that add up to a very long one.
bool has_link_below(const Path& top, Path path) {
    for (; path.size() > top.size(); path = path.parent_path()) {
        if (is_link(path)) return true;
    }
    return false;
}

constexpr std::size_t largest_build_file = std::size_t{1} << 20;
constexpr std::size_t most_folders = 200;
constexpr std::size_t most_roots = 20;

// The names are given, so that a folder with a million data files is not listed.
Paths build_files_in(const Path& folder, const Path& top) {
    Paths files;
    for (const char* name : {"Makefile", "makefile", "GNUmakefile", "Makefile.config", "common.mk", "config.mk",
                             "CMakeLists.txt", "meson.build", "setup.py", "make.sh", "build.sh", "compile.sh"}) {
        const Path file = folder / name;
        const auto is_it = [&](const Path& known) { return is_same_file(known, file); };
        if (is_file(file) && resolve_within({top}, file) && stamp_of(file).size <= largest_build_file &&
            std::ranges::none_of(files, is_it))
            files.push_back(file);
    }
    return files;
}

std::string make_variable_in(const Path& file, std::string_view code, const std::string& root) {
    const std::string_view value = trim(after(code, "="));
    if (!matches_any({"*akefile*", "*.mk"}, name_of(file)) || (value != root && value != root + "/")) return {};
    const std::string_view name = trim(code.substr(0, code.find_first_of("?:=")));
    return is_valid_name(name) ? std::string(name) : "";
}

}  // namespace

std::optional<ProjectFile> recognise_project_file(const Path& path) {
    const std::string name = lower(name_of(path));
    const std::string folder = lower(name_of(path.parent_path()));
    // As in requirements/base.txt and envs/gpu.yml.
    const bool is_named_by_folder =
        matches_any({"requirements", "reqs", "env", "envs", "environment*", "conda"}, folder);
    for (const auto& candidate : {name, is_named_by_folder ? fmt::format("{}-{}", folder, name) : name}) {
        for (const auto& [names, kind, reader, has_variants] : file_rules()) {
            if (!matches_any(names, candidate) || name.ends_with("ignore")) continue;
            return ProjectFile{
                .path = path, .kind = kind, .reader = reader, .group = has_variants ? variant_in(name) : ""};
        }
    }
    return std::nullopt;
}

FolderSearch search_project(const Path& folder) {
    FolderSearch search;
    std::size_t seen = 0;
    std::deque<Visit> waiting{{folder}};
    for (; !waiting.empty() && seen < most_entries; waiting.pop_front()) {
        throw_if_interrupted();
        const Visit visit = waiting.front();
        if (!visit.may_hold_files && visit.depth > 1 && !search.cuda_source.empty()) continue;
        const std::size_t most = visit.depth == 0 ? most_in_top_folder : most_in_folder;
        auto entries = list_some(visit.folder, most);
        seen += entries.size();
        const bool is_data = entries.size() == most && visit.depth > 0;
        const bool is_environment = is_present(visit.folder / "pyvenv.cfg") || is_present(visit.folder / "conda-meta");
        if (is_environment && visit.depth > 0) continue;
        if (entries.size() == most && !is_data) {
            search.is_complete = false;
            add_usual_names(visit.folder, entries);
        }
        for (const auto& [name, is_folder] : entries) {
            const Path path = visit.folder / name;
            if (!is_folder) look_at_file(visit, name, search);
            if (!is_folder || is_data || visit.depth == deepest_source || is_left_out(path)) continue;
            waiting.push_back(visit_below(visit, path));
        }
    }
    search.is_complete = search.is_complete && waiting.empty();
    return search;
}

Path top_of_project(const Path& folder, const Path& home) {
    for (Path at = real_path(folder); !holds_home(at, home); at = at.parent_path()) {
        if (is_present(at / ".git")) return at;
    }
    return real_path(folder);
}

Path top_of_named_file(const Path& file, const Path& home) {
    // Such as /dev/stdin.
    if (is_within(file, "/dev")) return real_path(file);
    const Path named = in_full(file).lexically_normal();
    const Path here = real_path(".");
    const bool is_below_here = is_within(named, here) && !holds_home(here, home);
    const Path own = top_of_project(in_full(file).parent_path(), home);
    return is_below_here && is_within(own, here) ? top_of_project(here, home) : own;
}

std::optional<Path> resolve_within(const Paths& tops, const Path& path) {
    for (const auto& top : tops) {
        // Windows would log in to the server that a path names.
        if (on_windows && names_server(path) &&
            !same_ignoring_case(path.root_name().generic_string(), top.root_name().generic_string()))
            continue;
        Path real = real_path(in_full(path)).lexically_normal();
        if (is_within(real, top) && !has_link_below(top, real)) return real;
    }
    return std::nullopt;
}

std::vector<HardCodedCuda> find_hard_coded_cuda(const Path& project) {
    const Path top = real_path(project);
    Paths files = build_files_in(project, top);
    std::size_t folders = 0;
    for (const auto& name : list_folder(project)) {
        if (!name.starts_with('.') && ++folders <= most_folders) append(files, build_files_in(project / name, top));
    }
    std::vector<HardCodedCuda> found;
    for (const auto& file : files) {
        throw_if_interrupted();
        std::size_t number = 0;
        for (const auto& line : split_lines(decode_text(read_file(file).value_or("")))) {
            ++number;
            const std::string_view code = before(line, "#");
            const std::string root = root_in(code);
            if (root.empty() || is_fallback(code) || std::ranges::count(found, Path(root), &HardCodedCuda::root) > 0)
                continue;
            if (found.size() == most_roots) return found;
            found.push_back(
                {.file = file, .line = number, .root = root, .make_variable = make_variable_in(file, code, root)});
        }
    }
    return found;
}

}  // namespace cudaenv
