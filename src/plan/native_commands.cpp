#include "plan/native_commands.hpp"

#include "core/plan.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

Path folder_named(const Path& from, const std::string& name) {
    const Path path = (Path(name).is_absolute() ? Path(name) : from / name).lexically_normal();
    return name_of(path) == "." || name_of(path).empty() ? path.parent_path() : path;
}

// Takes `flag VALUE` or `flagVALUE` out of the words.
std::optional<std::string> take_build_option(Strings& words, const std::string& flag) {
    const auto word = std::ranges::find_if(words, [&](const std::string& one) { return one.starts_with(flag); });
    if (word == words.end()) return std::nullopt;
    const bool is_apart = *word == flag && word + 1 != words.end();
    std::string value = is_apart ? *(word + 1) : word->substr(flag.size());
    words.erase(word, word + (is_apart ? 2 : 1));
    return value;
}

// The selection says where CUDA is. A README's path is its author's, or is to be filled in.
bool is_left_to_selection(std::string_view word) {
    const std::string_view name = before(before(word.starts_with("-D") ? word.substr(2) : word, "="), ":");
    if (word.find_first_of("$<`") != std::string_view::npos || contains(lower(word), "path/to")) return true;
    return contains(word, "=") &&
           (std::ranges::find(root_variables, name) != root_variables.end() ||
            matches_any({"PATH", "LD_LIBRARY_PATH", "CUDACXX", "CMAKE_CUDA_COMPILER", "CUDA_TOOLKIT_ROOT_DIR"}, name) ||
            contains(word, "/usr/local/cuda"));
}

Step pasteable_step(const Project& project, const Instruction& instruction) {
    Step step{.file = project.name_of_file(instruction.file), .line = instruction.line};
    for (std::string word : instruction.words) {
        if (!step.words.empty() && step.words.back() == "-D") {
            step.words.pop_back();
            word.insert(0, "-D");
        }
        if (is_left_to_selection(word)) {
            // Alone, -j would start every job at once.
            const bool had_flag = !step.words.empty() && !word.starts_with('-') && !contains(word, "=") &&
                                  step.words.back().starts_with('-') && !contains(step.words.back(), "=");
            if (had_flag) step.words.pop_back();
        } else if (step.words.empty() && contains(word, "=")) {
            step.variables.emplace_back(before(word, "="), after(word, "="));
        } else if (!step.words.empty() || word != "env") {
            step.words.push_back(word);
        }
    }
    return step;
}

// Those of make or Ninja.
Strings build_targets_in(const Strings& words) {
    Strings targets;
    for (std::size_t at = 1; at < words.size(); ++at) {
        const bool is_value =
            holds(Strings{"-j", "-f", "-C", "-l"}, words[at - 1]) && (words[at - 1] != "-j" || parse_number(words[at]));
        if (!is_value && !words[at].starts_with('-') && !contains(words[at], "=")) targets.push_back(words[at]);
    }
    return targets;
}

bool builds_nothing(const std::string& target) {
    return matches_any({"*install", "*clean", "test", "tests", "runtest", "check", "doc", "docs", "html", "lint",
                        "format", "help", "image*", "docker*", "push"},
                       target);
}

// Above zero for a way that turns CUDA on, and below for one that is for other hardware or for debugging.
int merit_for_cuda(const Step& step) {
    static const Strings others{"*opencl*",   "*vulkan*",  "*sycl*",          "*hip*",
                                "*openblas*", "*android*", "*visual studio*", "*xcode*"};
    Strings words(step.words.begin() + 1, step.words.end());
    for (const auto& [name, value] : step.variables) words.push_back(fmt::format("{}={}", name, value));
    int merit = 0;
    for (const auto& written : words) {
        const std::string word = lower(written);
        const bool is_off = matches_any({"*=off", "*=0", "*=false", "*=no", "*=disabled"}, word);
        const bool is_denial = matches_any({"*no_cuda*", "*no_gpu*", "*disable*", "*without*"}, word);
        if (matches_any({"*cuda*", "*gpu*", "*cublas*"}, word) && (is_off != is_denial)) return -2;
        if (!is_off && (names_other_hardware(word) || matches_any(others, word))) return -2;
        if (matches_any({"*cuda*", "*gpu*", "*cublas*"}, word)) merit |= 2;
    }
    return merit - static_cast<int>(contains(lower(join(words, " ")), "debug"));
}

class RecipeBuilds {
public:
    explicit RecipeBuilds(const Project& project) : project_(project) {}

    void read(const Instruction& instruction) {
        Step step = pasteable_step(project_, instruction);
        if (step.words.empty() || step.words.front() == "sudo") return;
        const std::string program = step.words.front();
        const std::string verb = step.words.size() > 1 ? step.words[1] : "";
        const Path folder = instruction.folder.empty() ? project_.folder : instruction.folder;
        if (program == "cmake" || program == "cmake3") {
            if (!holds(Strings{"--build", "--install", "-E", "-P"}, verb)) return configure_cmake(step, folder);
            if (verb == "--build" && step.words.size() > 2)
                build_in(folder_named(folder, step.words[2]), step, {step.words.begin() + 3, step.words.end()});
        } else if (program == "meson") {
            if (!holds(Strings{"compile", "install", "test", "configure"}, verb)) configure_meson(step, folder);
        } else if (program == "make" || program == "ninja") {
            make(step, folder);
        } else if (program == "cargo") {
            cargo(step, verb, folder);
        } else if (program == "bazel" || program == "bazelisk") {
            if (holds(step.words, "build")) add(BuildTool::bazel, folder, folder, step);
        } else {
            script(step, folder);
        }
    }

    std::vector<BuildCommands> best() const {
        const auto merit = [](const BuildCommands& way) { return merit_for_cuda(way.steps.front()); };
        std::vector<BuildCommands> chosen;
        for (const auto& way : ways_) {
            const auto rival = std::ranges::find_if(
                chosen, [&](const BuildCommands& one) { return one.source == way.source && one.script == way.script; });
            if (merit(way) < -1) continue;
            if (rival == chosen.end()) {
                chosen.push_back(way);
            } else if (merit(way) > merit(*rival)) {
                *rival = way;
            } else if (goes_on_with(*rival, way)) {
                rival->steps.push_back(way.steps.front());
            }
        }
        return chosen;
    }

private:
    // Another target with the same variables.
    static bool goes_on_with(const BuildCommands& first, const BuildCommands& next) {
        const Strings& words = next.steps.front().words;
        return first.tool == BuildTool::make && next.tool == BuildTool::make &&
               make_variables_in(first.steps.front().words) == make_variables_in(words) &&
               std::ranges::none_of(first.steps, [&](const Step& step) {
                   return build_targets_in(step.words) == build_targets_in(words);
               });
    }

    std::string relative(const Path& folder) const { return project_.name_of_file(folder); }

    void add(BuildTool tool, const Path& source, const Path& folder, Step step, const Path& output = {}) {
        constexpr std::size_t most_ways = 50;
        if (folder != project_.folder) step.folder = relative(folder);
        const bool is_inside =
            is_within(source, project_.folder) && (output.empty() || is_within(output, project_.folder));
        if (is_inside && ways_.size() < most_ways) ways_.push_back({tool, source, {}, output, {std::move(step)}});
    }

    // It is typed in the project's folder, so that no other has to be made first.
    void configure_cmake(Step step, const Path& folder) {
        static const Strings take_value{"-G", "-A", "-T", "-C", "-U", "--preset", "--toolchain", "--install-prefix"};
        Strings rest(step.words.begin() + 1, step.words.end());
        if (holds(rest, "--preset") || contains(join(rest, " "), "--preset=")) return;
        auto source = take_build_option(rest, "-S");
        const Path output = folder_named(folder, take_build_option(rest, "-B").value_or("."));
        Strings options;
        for (const auto& word : rest) {
            const std::string value(after(word, "="));
            if (!word.starts_with('-') && (options.empty() || !holds(take_value, options.back()))) {
                source = word;
            } else if (value.starts_with("../") || value.starts_with("./")) {
                options.push_back(fmt::format("{}={}", before(word, "="), relative(folder_named(folder, value))));
            } else {
                options.push_back(word);
            }
        }
        const Path sources = folder_named(folder, source.value_or("."));
        step.words = {"cmake", "-S", relative(sources), "-B", relative(output)};
        append(step.words, options);
        add(BuildTool::cmake, sources, project_.folder, step, output);
    }

    void configure_meson(Step step, const Path& folder) {
        Strings options;
        Paths folders;
        for (std::size_t at = 1; at < step.words.size(); ++at) {
            const std::string& word = step.words[at];
            const bool is_value =
                matches_any({"--buildtype", "--prefix", "--backend", "--*-file", "--libdir", "--default-library"},
                            step.words[at - 1]);
            if (word.starts_with('-') || is_value) {
                options.push_back(word);
            } else if (word != "setup") {
                folders.push_back(folder_named(folder, word));
            }
        }
        if (folders.empty()) return;
        folders.push_back(folder);
        // Meson takes the two in either order.
        if (is_file(folders[0] / "meson.build")) std::swap(folders[0], folders[1]);
        step.words = {"meson", "setup", relative(folders[0])};
        if (folders[1] != project_.folder) step.words.push_back(relative(folders[1]));
        append(step.words, options);
        add(BuildTool::meson, folders[1], project_.folder, step, folders[0]);
    }

    // Whether `folder` is a build folder. The line may serve several ways to configure it.
    bool build_in(const Path& folder, Step step, const Strings& options) {
        bool is_known = false;
        for (auto& way : ways_) {
            if (way.output != folder) continue;
            is_known = true;
            if (way.steps.size() > 1 || way.tool != BuildTool::cmake || holds(options, "install")) continue;
            step.words = {"cmake", "--build", relative(folder)};
            append(step.words, options);
            way.steps.push_back(step);
        }
        return is_known;
    }

    void make(Step step, const Path& here) {
        const Path folder = folder_named(here, take_build_option(step.words, "-C").value_or("."));
        const Strings targets = build_targets_in(step.words);
        if (!targets.empty() && std::ranges::all_of(targets, builds_nothing)) return;
        std::erase_if(step.words,
                      [&](const std::string& word) { return holds(targets, word) && builds_nothing(word); });
        Strings options;
        Strings words = step.words;
        if (const auto jobs = take_build_option(words, "-j"); jobs && parse_number(*jobs)) options = {"-j", *jobs};
        for (const auto& target : build_targets_in(step.words)) append(options, {"--target", target});
        if (!build_in(folder, step, options) && step.words.front() == "make")
            add(BuildTool::make, folder, folder, step);
    }

    // To run or to install the project is to build it first.
    void cargo(Step step, const std::string& verb, Path folder) {
        if (verb == "install") {
            const auto path = take_build_option(step.words, "--path");
            if (!path) return;
            folder = folder_named(folder, path->starts_with('=') ? path->substr(1) : *path);
            std::erase(step.words, "--force");
            step.words.emplace_back("--release");
        } else if (verb != "build" && verb != "run") {
            return;
        }
        step.words[1] = "build";
        step.words.erase(std::ranges::find(step.words, "--"), step.words.end());
        add(BuildTool::cargo, folder, folder, step);
    }

    void script(const Step& step, const Path& folder) {
        const bool has_shell =
            matches_any({"sh", "bash", "zsh", "source", ".", "python*"}, step.words.front()) && step.words.size() > 1;
        const Path file = folder_named(folder, step.words[has_shell ? 1 : 0]);
        if (matches_any({"*.bat", "*.cmd", "*.ps1"}, lower(name_of(file))) == this_system.has_unix_builds) return;
        const std::size_t count = ways_.size();
        add(BuildTool::none, folder, folder, step);
        if (ways_.size() == count) return;
        ways_.back().script = file;
        Strings& words = ways_.back().steps.front().words;
        // `exec` starts a program, and an archive may have lost the right to run one.
        if (words.front() == "source" || words.front() == ".") words.front() = "bash";
        if (!has_shell && name_of(file).ends_with(".sh") && !is_executable(file)) words.insert(words.begin(), "bash");
    }

    const Project& project_;
    std::vector<BuildCommands> ways_;
};

void add_missing_build_step(const Project& project, BuildCommands& build) {
    if (build.output.empty() || build.steps.size() > 1) return;
    const std::string output = project.name_of_file(build.output);
    build.steps.push_back({.words = build.tool == BuildTool::cmake ? Strings{"cmake", "--build", output}
                                                                   : Strings{"meson", "compile", "-C", output},
                           .file = build.steps.front().file,
                           .line = build.steps.front().line});
}

}  // namespace

Settings make_variables_in(const Strings& words) {
    Settings variables;
    for (const auto& word : words) {
        if (contains(word, "=") && !word.starts_with('-')) variables.emplace_back(before(word, "="), after(word, "="));
    }
    return variables;
}

std::vector<BuildCommands> builds_of_recipe(const Project& project) {
    RecipeBuilds ways(project);
    for (const auto& instruction : project.recipe) {
        if (instruction.kind == Instruction::Kind::build && !instruction.is_optional) ways.read(instruction);
    }
    auto builds = ways.best();
    for (auto& build : builds) add_missing_build_step(project, build);
    return builds;
}

BuildCommands usual_build(const Project& project, const NativeBuild& build) {
    BuildCommands commands{build.tool, build.file.parent_path()};
    const std::string source = project.name_of_file(commands.source);
    Step step{.file = project.name_of_file(build.file), .line = 1};
    if (build.tool == BuildTool::cmake || build.tool == BuildTool::meson) {
        commands.output = project.folder / "build";
    } else if (source != ".") {
        step.folder = source;
    }
    if (build.tool == BuildTool::cmake)
        step.words = {"cmake", "-S", source, "-B", "build", "-DCMAKE_BUILD_TYPE=Release"};
    if (build.tool == BuildTool::meson) step.words = {"meson", "setup", "build", "--buildtype=release"};
    if (build.tool == BuildTool::meson && source != ".") step.words.insert(step.words.begin() + 3, source);
    if (build.tool == BuildTool::cargo) step.words = {"cargo", "build", "--release"};
    if (build.tool == BuildTool::bazel) step.words = {"bazel", "build", "//..."};
    if (build.tool == BuildTool::make) step.words = {"make"};
    commands.steps = {step};
    add_missing_build_step(project, commands);
    return commands;
}

}  // namespace cudaenv
