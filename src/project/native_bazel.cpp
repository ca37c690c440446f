#include "project/native_readers.hpp"

namespace cudaenv {
namespace {

// One option of a line of .bazelrc. A later one on the command line takes its place.
void scan_bazel_option(const Path& file, std::size_t line, const std::string& option, NativeBuild& build) {
    const std::string setting = option.substr(0, option.rfind('='));
    if (setting.size() == option.size() || !option.starts_with("--") || option.starts_with("--flag_alias")) return;
    const std::string value = option.substr(setting.size() + 1);
    if (matches_any({"*cuda:archs", "--cuda_archs", "*CUDA_COMPUTE_CAPABILITIES"}, setting)) {
        const GpuCode code = contains(value, "_") ? code_in_flags(value) : code_in_list(value);
        add_fixed(build, {.file = file, .line = line, .code = code, .setting = setting, .value = value});
    } else {
        scan_fixed_line(file, {option, line}, Truth::unknown, build);
    }
}

void scan_bazel_settings(const BuildText& source, NativeBuild& build) {
    CudaSwitch cuda_switch;
    const auto lines = logical_lines(source.text);
    for (const auto& line : lines) {
        const std::string config(after(before(line.text, " "), ":"));
        const bool is_for_cuda = rank_as_cuda_switch(config) > 0;
        if (!matches_any({"build*", "common*"}, line.text) || (!config.empty() && !is_for_cuda)) continue;
        if (is_for_cuda) cuda_switch.offer(config, "", false);
        if (build.compiles.number == 0 && contains(after(line.text, " "), "rules_cuda")) build.compiles = line;
        Strings words = shell_words(line.text);
        for (std::size_t at = 1; at < words.size(); ++at) {
            if (words[at].ends_with("_env") && at + 1 < words.size())
                words[at + 1] = fmt::format("{}={}", words[at], words[at + 1]);
            scan_bazel_option(source.file, line.number, words[at], build);
        }
    }
    for (const auto& [config, nothing] : cuda_switch.needed()) build.switches.emplace_back("--config", config);
}

void scan_bazel_file(const BuildText& source, NativeBuild& build) {
    if (name_of(source.file) == ".bazelrc") return scan_bazel_settings(source, build);
    for (const auto& line : logical_lines(source.text)) {
        if (contains(line.text, "\"rules_cuda\"")) {
            build.has_cuda_language = true;
            if (build.compiles.number == 0) build.compiles = line;
        }
        scan_fixed_line(source.file, line, Truth::unknown, build);
    }
}

}  // namespace

void scan_bazel(const BuildText& top, const OpenBuildFile& open, NativeBuild& build) {
    scan_bazel_file(top, build);
    for (const char* name : {"MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel", ".bazelrc"}) {
        const auto other = name == name_of(top.file) ? std::nullopt : open(top.file.parent_path() / name);
        if (other) scan_bazel_file(*other, build);
    }
}

Statements read_bazel_file(std::string_view text, const std::string& file) {
    NativeBuild build;
    scan_bazel_file({file, std::string(text)}, build);
    return statements_of_build(build);
}

}  // namespace cudaenv
