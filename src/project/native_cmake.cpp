// What CMake's and Meson's files fix, and which of their options turns CUDA on.
#include "platform/host.hpp"
#include "project/native_readers.hpp"

namespace cudaenv {
namespace {

constexpr int deepest_subfolder = 2;

// For a test that has no "and" or "or". CUDA is taken to be there, and turned on.
Truth truth_of_test(const Strings& words) {
    const bool is_negated = !words.empty() && lower(words.front()) == "not";
    if (words.size() != (is_negated ? 2 : 1)) return Truth::unknown;
    const std::string name = lower(words.back());
    if (name == "cuda_found" || name == "cudatoolkit_found" || rank_as_cuda_switch(name) > 0)
        return is_negated ? Truth::no : Truth::yes;
    if (name == "cmake_cuda_compiler") return is_negated ? Truth::unknown : Truth::yes;
    if (!holds(Strings{"unix", "win32", "msvc", "apple"}, name)) return Truth::unknown;
    const bool holds_here = name != "apple" && (name == "unix") == this_system.has_unix_builds;
    return holds_here == is_negated ? Truth::no : Truth::yes;
}

// `words` follow the command's name.
bool follow_branch(const std::string& name, const Strings& words, Branches& branches) {
    if (name == "if") branches.open(truth_of_test(words));
    if (name == "elseif" || name == "elif") branches.otherwise(truth_of_test(words));
    if (name == "else") branches.otherwise();
    if (name == "function" || name == "macro" || name == "foreach") branches.open(Truth::unknown);
    const bool ends = holds(Strings{"endif", "endfunction", "endmacro", "endforeach"}, name);
    if (ends) branches.close();
    return ends || holds(Strings{"if", "elseif", "elif", "else"}, name);
}

class CMakeFiles {
public:
    CMakeFiles(const OpenBuildFile& open, NativeBuild& build) : open_(open), build_(build) {}

    void read(const BuildText& source, const Path& folder, int depth) {
        for (const auto& command : cmake_commands(without_cmake_blocks(source.text))) {
            throw_if_interrupted();
            Strings words = shell_words(replace_all(command.text, ";", " "));
            std::erase_if(words, [](const std::string& word) { return word == "(" || word == ")"; });
            if (words.empty()) continue;
            const std::string name = lower(words.front());
            words.erase(words.begin());
            if (follow_branch(name, words, branches_) || branches_.reached() == Truth::no || words.empty()) continue;
            note_use(name, words, command);
            if (name.ends_with("option") && !contains(lower(command.text), "opencl"))
                cuda_switch.offer(
                    words.front(), "ON",
                    words.size() > 2 && lower(words[2]) != "off" && lower(words[2]) != "false" && words[2] != "0");
            if (name == "set" && words.size() > 1 && read_set(source.file, command, words)) continue;
            if (name != "message" && !contains(command.text, "REMOVE"))
                scan_fixed_line(source.file, {filled_in(command.text), command.number}, branches_.reached(), build_);
            if (name == "set_target_properties" || name == "set_property") read_property(source.file, command, words);
            if (depth < deepest_subfolder) follow(name, words.front(), folder, depth);
        }
    }

    CudaSwitch cuda_switch;

private:
    void note_use(const std::string& name, const Strings& words, const NumberedLine& command) {
        if (name == "cmake_minimum_required" && words.size() > 1) {
            const Version least = Version::leading(words[1]);
            if (!contains(words[1], "...") && (build_.least_cmake.empty() || least < build_.least_cmake))
                build_.least_cmake = least;
        }
        const bool is_language = (name == "project" || name == "enable_language") && holds(words, "CUDA");
        build_.has_cuda_language = build_.has_cuda_language || is_language;
        if (build_.compiles.number == 0 &&
            (is_language || (name == "find_package" && words.front().starts_with("CUDA"))))
            build_.compiles = command;
    }

    // Only for the number in sm_${ARCH}.
    std::string filled_in(std::string text) const {
        for (const auto& [name, number] : numbers_)
            text = replace_all(text, fmt::format("_${{{}}}", name), fmt::format("_{}", number));
        return text;
    }

    // Whether that is all there is to the command.
    bool read_set(const Path& file, const NumberedLine& command, const Strings& words) {
        constexpr std::size_t most_numbers = 20;
        const std::string& name = words.front();
        const auto cache = std::ranges::find(words, "CACHE");
        const std::string value = join({words.begin() + 1, std::max(cache, words.begin() + 1)}, " ");
        const bool is_default = cache != words.end() && !holds(words, "FORCE") && is_valid_name(name);
        if (is_default && holds(words, "BOOL")) cuda_switch.offer(name, "ON", means_on(value));
        if (branches_.reached() != Truth::yes) return false;
        if (name == "CMAKE_CUDA_HOST_COMPILER" || name == "CUDA_HOST_COMPILER")
            add_fixed(build_, {FixedValue::Kind::compiler, file, command.number, value});
        const bool is_list = matches_any({"*CUDA*ARCH*", "*GPU*ARCH*", "*COMPUTE*CAP*"}, name);
        const GpuCode code = is_list ? code_in_list(value) : GpuCode();
        if (!is_default && !is_list && CodeTarget::parse(value) && numbers_.size() < most_numbers)
            numbers_[name] = value;
        if (code.empty()) return false;
        add_fixed(
            build_,
            {.file = file, .line = command.number, .code = code, .setting = is_default ? name : "", .value = value});
        return true;
    }

    void read_property(const Path& file, const NumberedLine& command, const Strings& words) {
        GpuCode code;
        for (auto word = std::ranges::find(words, "CUDA_ARCHITECTURES");
             word != words.end() && ++word != words.end();) {
            const GpuCode more = code_in_list(*word);
            if (more.empty()) break;
            code.add(more);
        }
        if (!code.empty() && branches_.reached() == Truth::yes)
            add_fixed(build_, {.file = file, .line = command.number, .code = code});
    }

    void follow(const std::string& name, const std::string& named, const Path& folder, int depth) {
        const std::string place(named.starts_with("${") ? after(named, "_DIR}/") : named);
        if (place.empty() || (name != "add_subdirectory" && name != "include")) return;
        if (name == "add_subdirectory" && matches_any({"*test*", "*example*", "*sample*", "*bench*"}, lower(place)))
            return;
        const Path below_it = name == "include" ? folder : folder / place;
        auto source = open_(name == "include" ? folder / place : below_it / "CMakeLists.txt");
        if (!source && name == "include") source = open_(folder / "cmake" / (place + ".cmake"));
        if (source) read(*source, below_it, depth + 1);
    }

    const OpenBuildFile& open_;
    NativeBuild& build_;
    Branches branches_;
    std::map<std::string, std::string> numbers_;
};

// The options that a file declares, each on one line and without blanks.
void scan_meson_options(const BuildText& source, NativeBuild& build) {
    CudaSwitch cuda_switch;
    std::string all;
    for (const auto& line : logical_lines(source.text)) {
        all += replace_all(line.text, " ", "");
        const std::string root = root_in(line.text);
        // A default in a list is one of several places to look.
        if (!root.empty())
            add_fixed(build, {.kind = FixedValue::Kind::root,
                              .file = source.file,
                              .line = line.number,
                              .text = root,
                              .is_only_searched = contains(line.text, "[")});
    }
    for (std::string_view rest = after(all, "option('"); !rest.empty(); rest = after(rest, "option('")) {
        const std::string_view option = before(rest, "option('");
        const bool is_feature = contains(option, "type:'feature'");
        if (is_feature || contains(option, "type:'boolean'"))
            cuda_switch.offer(std::string(before(option, "'")), is_feature ? "enabled" : "true",
                              !matches_any({"*value:false*", "*value:'false'*", "*value:'disabled'*"}, option));
    }
    append(build.switches, cuda_switch.needed());
}

void scan_meson_lines(const BuildText& source, const OpenBuildFile& open, int depth, NativeBuild& build) {
    Branches branches;
    bool in_project = false;
    for (const auto& line : logical_lines(source.text)) {
        const std::string tight = replace_all(line.text, " ", "");
        const std::string test = replace_all(replace_all(after(line.text, " "), "get_option('", ""), "')", "");
        if (follow_branch(std::string(before(line.text, " ")), flag_words(test), branches)) continue;
        in_project = in_project || tight.starts_with("project(") || contains(tight, "add_languages(");
        // The first word of project() is its name.
        const bool is_language = in_project && contains(replace_all(tight, "project('cuda'", ""), "'cuda'");
        in_project = in_project && !tight.ends_with(')');
        build.has_cuda_language = build.has_cuda_language || is_language;
        if (build.compiles.number == 0 &&
            (is_language || matches_any({"*dependency('cuda'*", "*find_program(*nvcc*"}, tight)))
            build.compiles = line;
        if (!tight.starts_with("message(")) scan_fixed_line(source.file, line, branches.reached(), build);
        if (!tight.starts_with("subdir('") || depth == deepest_subfolder || branches.reached() != Truth::yes) continue;
        if (const auto part =
                open(source.file.parent_path() / std::string(before(after(tight, "'"), "'")) / "meson.build"))
            scan_meson_lines(*part, open, depth + 1, build);
    }
}

}  // namespace

void scan_cmake(const BuildText& top, const OpenBuildFile& open, NativeBuild& build) {
    CMakeFiles files(open, build);
    files.read(top, top.file.parent_path(), 0);
    append(build.switches, files.cuda_switch.needed());
}

void scan_meson(const BuildText& top, const OpenBuildFile& open, NativeBuild& build) {
    for (const char* name : {"meson.options", "meson_options.txt"}) {
        if (const auto options = open(top.file.parent_path() / name)) scan_meson_options(*options, build);
    }
    scan_meson_lines(top, open, 0, build);
}

Statements read_meson_build(std::string_view text, const std::string& file) {
    NativeBuild build;
    scan_meson({file, std::string(text)}, open_nothing, build);
    return statements_of_build(build);
}

}  // namespace cudaenv
