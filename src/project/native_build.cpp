#include "platform/files.hpp"
#include "platform/host.hpp"
#include "project/native_readers.hpp"
#include "project/search.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

// The files that each tool starts from.
const std::vector<std::pair<const char*, BuildTool>>& first_files() {
    static const std::vector<std::pair<const char*, BuildTool>> files{
        {"CMakeLists.txt", BuildTool::cmake}, {"meson.build", BuildTool::meson}, {"Cargo.toml", BuildTool::cargo},
        {"MODULE.bazel", BuildTool::bazel},   {"WORKSPACE", BuildTool::bazel},   {"WORKSPACE.bazel", BuildTool::bazel},
        {"GNUmakefile", BuildTool::make},     {"Makefile", BuildTool::make},     {"makefile", BuildTool::make}};
    return files;
}

// One budget covers all the files of a build.
class BuildFileOpener {
public:
    explicit BuildFileOpener(const Project& project) : top_(project.folder) {}

    std::optional<BuildText> operator()(const Path& file) try {
        constexpr std::size_t most_tries = 500;
        constexpr std::size_t largest_file = std::size_t{1} << 20;
        constexpr std::size_t most_bytes = std::size_t{4} << 20;
        if (++tries_ > most_tries || bytes_ > most_bytes) return std::nullopt;
        const auto real = resolve_within({top_}, file);
        const auto bytes = real && is_file(*real) ? read_file(*real, largest_file) : std::nullopt;
        if (!bytes) return std::nullopt;
        bytes_ += bytes->size();
        return BuildText{file.lexically_normal(), decode_text(*bytes)};
    } catch (const Error&) {
        throw_if_interrupted();
        return std::nullopt;
    }

private:
    Path top_;
    std::size_t tries_ = 0;
    std::size_t bytes_ = 0;
};

// What was found before a mistake or a limit still counts. read_project() has warned of those.
void scan_build_file(const BuildText& top, const OpenBuildFile& open, const Settings& given, NativeBuild& build) try {
    if (build.tool == BuildTool::cmake) scan_cmake(top, open, build);
    if (build.tool == BuildTool::meson) scan_meson(top, open, build);
    if (build.tool == BuildTool::cargo) scan_cargo(top, open, build);
    if (build.tool == BuildTool::bazel) scan_bazel(top, open, build);
    if (build.tool == BuildTool::make) scan_make(top, open, given, build);
} catch (const Error&) {
    throw_if_interrupted();
}

// A Makefile may only hand over to those below it, which get its command line's variables.
void scan_lower_makefiles(const Project& project, const OpenBuildFile& open, const Settings& given,
                          NativeBuild& build) {
    for (const auto& file : project.files) {
        if (build.compiles.number != 0) return;
        if (build_tool_of(file.path) != BuildTool::make ||
            file.path.parent_path().parent_path() != build.file.parent_path())
            continue;
        if (const auto lower_file = open(file.path)) scan_build_file(*lower_file, open, given, build);
    }
}

}  // namespace

BuildTool build_tool_of(const Path& file) {
    for (const auto& [name, tool] : first_files()) {
        if (name == name_of(file)) return tool;
    }
    return BuildTool::none;
}

NativeBuild read_native_build(const Project& project, const Path& folder, BuildTool tool, const Settings& given) {
    const OpenBuildFile open = BuildFileOpener(project);
    NativeBuild first;
    for (const auto& [name, its_tool] : first_files()) {
        const auto top = tool == BuildTool::none || tool == its_tool ? open(folder / name) : std::nullopt;
        if (!top) continue;
        NativeBuild build{its_tool, top->file};
        scan_build_file(*top, open, given, build);
        if (its_tool == BuildTool::make) scan_lower_makefiles(project, open, given, build);
        if (build.compiles.number != 0 || !build.switches.empty()) return build;
        if (first.file.empty()) first = build;
    }
    return first;
}

NativeBuild main_build_of(const Project& project) {
    NativeBuild build = read_native_build(project, project.folder, BuildTool::none, {});
    for (const auto& file : project.files) {
        if (!build.file.empty()) break;
        if (build_tool_of(file.path) != BuildTool::none)
            build = read_native_build(project, file.path.parent_path(), BuildTool::none, {});
    }
    return build;
}

Statements cuda_option_of(const Project& project) {
    const NativeBuild build = main_build_of(project);
    if (build.switches.empty() || rank_as_cuda_switch(build.switches.front().first) < 2) return {};
    Statement compiles = statement_about(Statement::Kind::compiles, "the option " + build.switches.front().first, 1);
    compiles.file = build.file;
    return {compiles};
}

std::vector<FixedValue> roots_in_script(const Project& project, const Path& script) {
    NativeBuild build;
    try {
        for (const auto& line : logical_lines(BuildFileOpener(project)(script).value_or(BuildText()).text))
            scan_fixed_line(script, line, Truth::unknown, build);
    } catch (const PastLimit&) {
        return {};
    }
    return build.fixed;
}

}  // namespace cudaenv
