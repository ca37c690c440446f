#include "project/hard_coded.hpp"

#include "core/choice.hpp"
#include "platform/files.hpp"
#include "platform/host.hpp"
#include "project/search.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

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

std::string root_in(std::string_view code) {
    for (std::string stem : {"/usr/local/cuda", "/opt/cuda"}) {
        if (!contains(code, stem)) continue;
        const std::string_view rest = after(code, stem);
        const Version version = rest.starts_with('-') ? Version::leading(rest.substr(1)) : Version();
        if (!version.empty()) return stem + "-" + version.text();
        if (rest.empty() || (!is_letter(rest.front()) && rest.front() != '-')) return stem;
    }
    return {};
}

// Whether the path is only what the line falls back to when the selection's variables are not set.
bool is_fallback(std::string_view code) {
    const bool names_ours = matches_any({"*CUDA_HOME*", "*CUDA_PATH*", "*CUDA_ROOT*", "*CUDAToolkit_ROOT*"}, code);
    return (names_ours && matches_any({"*?=*", "*:-*", "*environ*", "*getenv*", "*ENV*"}, code)) ||
           matches_any({"*PATHS *", "*HINTS *"}, code);
}

std::string make_variable_in(const Path& file, std::string_view code, const std::string& root) {
    const std::string_view value = trim(after(code, "="));
    if (!matches_any({"*akefile*", "*.mk"}, name_of(file)) || (value != root && value != root + "/")) return {};
    const std::string_view name = trim(code.substr(0, code.find_first_of("?:=")));
    return is_valid_name(name) ? std::string(name) : "";
}

}  // namespace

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
