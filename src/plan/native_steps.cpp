#include "plan/native_steps.hpp"

#include "plan/native_commands.hpp"
#include "plan/native_overrides.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

// In place of a word that gives `name` another value, or else at the end.
void put_setting(Strings& words, const std::string& name, const std::string& value) {
    const auto gives_it = [&](const std::string& word) {
        return word.starts_with(name + "=") || word.starts_with(name + ":");
    };
    const auto old = std::ranges::find_if(words, gives_it);
    const std::string word = fmt::format("{}={}", name, value);
    if (old == words.end()) return words.push_back(word);
    *old = word;
}

bool names_architecture(const NativeBuild& build) {
    return std::ranges::any_of(build.fixed, [](const FixedValue& fixed) { return !fixed.code.empty(); });
}

void fit_cmake_step(const NativeBuild& build, Settings settings, const Strings& architectures, Step& step) {
    const bool is_named = contains(join(step.words, " "), "-DCMAKE_CUDA_ARCHITECTURES");
    // Beside the project's own flags it would name a GPU twice, which nvcc may refuse.
    if (!architectures.empty() && (is_named || !names_architecture(build)))
        settings.emplace_back("CMAKE_CUDA_ARCHITECTURES", architectures_like(";", architectures));
    for (const auto& [name, value] : settings)
        put_setting(step.words, "-D" + name, contains(name, "ARCH") ? replace_all(value, " ", ";") : value);
    // CMake 4 refuses such a project without it.
    if (!build.least_cmake.empty() && build.least_cmake < Version{3, 5})
        step.variables.emplace_back("CMAKE_POLICY_VERSION_MINIMUM", "3.5");
}

void fit_meson_step(const NativeBuild& build, const Settings& settings, const Strings& architectures, Step& step) {
    for (const auto& [name, value] : settings) put_setting(step.words, "-D" + name, value);
    if (build.has_cuda_language && !names_architecture(build) && !architectures.empty() &&
        !contains(join(step.words, " "), "-Dcuda_args"))
        put_setting(step.words, "-Dcuda_args", architectures_like("-arch=", architectures));
}

void fit_cargo_step(const Settings& features, const Strings& architectures, Step& step) {
    for (const auto& [feature, nothing] : features) {
        if (!holds(flag_words(replace_all(replace_all(join(step.words, " "), ",", " "), "=", " ")), feature))
            append(step.words, {"--features", feature});
    }
    // The usual helper of build scripts reads it, and otherwise asks the first GPU of the machine that builds.
    if (!architectures.empty()) step.variables.emplace_back("CUDA_COMPUTE_CAP", architectures_like("", architectures));
}

void fit_bazel_step(const NativeBuild& build, Settings settings, const Strings& architectures, Step& step) {
    if (build.has_cuda_language && !names_architecture(build) && !architectures.empty())
        settings.emplace_back("--@rules_cuda//cuda:archs", architectures_like(":", architectures));
    for (const auto& [name, value] : settings) {
        // There may be several of these.
        if (name == "--config") {
            add_once(step.words, "--config=" + value);
        } else {
            put_setting(step.words, name, value);
        }
    }
    // A server that is running already would see the machine's own folder.
    if (step.as_usr_local_cuda) step.words.insert(step.words.begin() + 1, "--batch");
}

void fit_build_step(const NativeBuild& build, const Settings& settings, const Strings& architectures, Step& step) {
    if (build.tool == BuildTool::cmake) fit_cmake_step(build, settings, architectures, step);
    if (build.tool == BuildTool::meson) fit_meson_step(build, settings, architectures, step);
    if (build.tool == BuildTool::cargo) fit_cargo_step(settings, architectures, step);
    if (build.tool == BuildTool::bazel) fit_bazel_step(build, settings, architectures, step);
    if (build.tool != BuildTool::make) return;
    for (const auto& [name, value] : settings) put_setting(step.words, name, value);
}

// A README also tells how to build other projects, and names folders that are gone.
bool has_build_files(const Project& project, const BuildCommands& commands, const NativeBuild& build) {
    const auto is_to_come = [&](const Path& submodule) { return is_within(commands.source, submodule); };
    if (!build.file.empty() || !commands.script.empty() || std::ranges::any_of(project.absent_submodules, is_to_come))
        return true;
    return commands.tool == BuildTool::make &&
           (holds(commands.steps.front().words, "-f") || !find_paths(commands.source, "configure*").empty());
}

// The plan lists such a line as it stands.
bool recipe_copies(const Project& project, const Path& example) {
    return std::ranges::any_of(project.recipe, [&](const Instruction& one) {
        return one.kind == Instruction::Kind::other && !one.is_optional && holds(one.words, name_of(example));
    });
}

void add_native_build(const BuildSituation& situation, BuildCommands commands, NativeSteps& result) {
    const Project& project = situation.project;
    const bool is_script = !commands.script.empty();
    NativeBuild build = read_native_build(
        project, commands.source, commands.tool,
        commands.tool == BuildTool::make ? make_variables_in(commands.steps.front().words) : Settings());
    if (!has_build_files(project, commands, build)) return;
    if (is_script) append(build.fixed, roots_in_script(project, commands.script));
    const BuildOverrides overrides = override_fixed_values(situation, build.fixed, !is_script);
    append(result.warnings, overrides.warnings);
    Settings settings = build.switches;
    append(settings, overrides.settings);
    const Strings& architectures = situation.decision.architectures;
    if (!build.example.empty() && !is_script && !recipe_copies(project, build.example)) {
        const std::string example = project.name_of_file(build.example);
        result.steps.push_back({.title = "Copy " + example,
                                .words = {"cp", example, example.substr(0, example.rfind('.'))},
                                .is_yours = true,
                                .file = example,
                                .line = 1});
    }
    for (auto& step : commands.steps) {
        const bool configures = !commands.output.empty() && &step == &commands.steps.front();
        step.title = configures ? "Configure the build" : "Build";
        step.is_yours = step.needs_toolkit = true;
        step.as_usr_local_cuda = overrides.as_usr_local_cuda;
        if (is_script && build.tool == BuildTool::cmake && !architectures.empty())
            step.variables.emplace_back("CUDAARCHS", architectures_like(";", architectures));
        if (!is_script && (configures || commands.output.empty())) fit_build_step(build, settings, architectures, step);
        result.steps.push_back(step);
    }
}

}  // namespace

NativeSteps native_steps(const Knowledge& knowledge, const Project& project, const Question& question,
                         const Decision& decision, const Variables& variables) {
    NativeSteps result;
    if (project.folder.empty()) return result;
    const BuildSituation situation{knowledge, project, question, decision, variables};
    for (const auto& commands : builds_of_recipe(project)) add_native_build(situation, commands, result);
    if (!result.steps.empty() || project.program.is_python) return result;
    if (const NativeBuild build = main_build_of(project); !build.file.empty())
        add_native_build(situation, usual_build(project, build), result);
    return result;
}

}  // namespace cudaenv
