#include "plan/package_steps.hpp"

#include "download/transfer.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"
#include "project/shell_lines.hpp"
#include "solve/frameworks.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

using From = ChosenPackage::Source;

// uv builds with setuptools 40.8 or later. It installs as editable from 64 on, which reads more settings from 65.2 on.
constexpr const char* first_day_for_builds = "2019-03-01";
constexpr const char* first_day_for_editables = "2022-09-01";
// For a Python that it cannot use, it reads source packages with a later one, on which old tools fail.
constexpr const char* first_day_for_later_python = "2024-01-01";

std::string as_argument(const Project& project, const Path& folder) {
    return is_same_file(folder, project.folder) ? "." : "./" + project.name_of_file(folder);
}

// uv splits the values of --overrides and --constraints at each blank.
std::string as_one_value(const std::string& file) {
    if (!contains(file, " ")) return file;
    std::string address = this_system.file_address;
    const std::string path = Path(file).generic_string();
    for (const char c : path)
        address += contains(" %#?", {&c, 1}) ? fmt::format("%{:02X}", static_cast<int>(c)) : std::string(1, c);
    return address;
}

// Still an address, unless the mirror is a folder.
Path folder_of_page(const ChosenPackage& package) {
    return local_path(package.index).value_or(package.index) / package.name;
}

// A mirror in a folder may have a page there, as a server has, or only the files.
std::string page_of(const ChosenPackage& package) {
    return fmt::format("{}/{}/{}", package.index, package.name,
                       is_file(folder_of_page(package) / "index.html") ? "index.html" : "");
}

}  // namespace

PackageSteps::PackageSteps(const Knowledge& knowledge, const Project& project, const Decision& decision,
                           const Fitter& fitter, const Tools& tools, Installation installation,
                           const std::vector<Wanted>& all, StandIns& stand_ins)
    : knowledge_(knowledge),
      project_(project),
      decision_(decision),
      tools_(tools),
      at_(std::move(installation)),
      all_(all),
      stand_ins_(stand_ins),
      guards_(safeguards_for(knowledge, project, decision, fitter, at_, all)) {}

// A newer setuptools would break other packages of that time.
bool PackageSteps::needs_pip_for(const Instruction& package) const {
    const bool has_old_tools = at_.python < Version{3, 7} || (!at_.day.empty() && at_.day < first_day_for_editables);
    const bool has_script = is_file(package.target / "setup.py") || !is_file(package.target / "pyproject.toml");
    return package.kind == Instruction::Kind::local_package &&
           (at_.is_too_old_for_uv() || (has_old_tools && has_script && (package.is_editable || package.compiles)));
}

// A step is printed, and a password in it would be masked.
Strings PackageSteps::page_option(const ChosenPackage& package) const {
    const std::string page = page_of(package);
    if (without_secrets(page) == page) return {"--find-links", page};
    return {"-r", stand_ins_.add("page.txt", fmt::format("--find-links {}\n", page))};
}

// Another package may bring in torchvision, which must then be of the same build.
Strings PackageSteps::companion_options() {
    Strings lines;
    Strings options;
    for (const auto& package : has_framework_ ? decision_.needs.if_needed : std::vector<ChosenPackage>()) {
        const Path folder = folder_of_page(package);
        if (package.index.empty() || (!contains(folder.string(), "://") && !is_folder(folder))) continue;
        lines.push_back(package.requirement);
        append(options, page_option(package));
    }
    if (!lines.empty())
        append(options, {"--constraints", as_one_value(stand_ins_.add("constraints.txt", join(lines, "\n") + "\n"))});
    return options;
}

Strings PackageSteps::build_tools() const {
    Strings tools = decision_.compiles ? decision_.needs.build_tools : Strings();
    const auto add_tools = [&](const Strings& more) {
        for (const auto& tool : more) {
            const auto is_it = [&](const std::string& one) { return one == tool || leading_name(one) == tool; };
            if (std::ranges::none_of(tools, is_it)) tools.push_back(tool);
        }
    };
    for (const auto& wanted : all_) {
        const bool with_pip = needs_pip_for(wanted.instruction);
        // Or a step that is left to the user would find the system's.
        const bool is_left =
            wanted.instruction.kind == Instruction::Kind::other && !installs_for_system(wanted.instruction.words);
        const bool needs_pip = with_pip || is_left;
        if (needs_pip && !at_.is_too_old_for_uv()) add_once(tools, std::string("pip"));
        if (wanted.options.without_isolation || is_left) add_tools({"setuptools", "wheel"});
        if (with_pip || !wanted.is_isolated) add_tools(wanted.build_requirements);
    }
    return tools;
}

Step PackageSteps::uv_step(const std::string& title, const Strings& command, const Strings& arguments, bool is_dated) {
    Step step{.title = title, .words = {tools_.uv}, .needs_pip_settings = tools_.needs_pip_settings};
    append(step.words, command);
    append(step.words, arguments);
    if (!guards_.overrides.empty())
        append(step.words, {"--overrides", as_one_value(stand_ins_.add("overrides.txt", guards_.overrides))});
    // Unlike --config-file, this leaves the user's own settings in force.
    if (!guards_.uv_settings.empty())
        append(step.words, {"--project", Path(stand_ins_.add("uv.toml", guards_.uv_settings)).parent_path().string()});
    if (at_.day.empty() || !is_dated) return step;
    append(step.words, {"--exclude-newer", at_.day});
    step.if_it_fails = {by_hand("if a package is too old or too new, name another day with --as-of")};
    const std::string tools_day = at_.is_too_old_for_uv() ? first_day_for_later_python : first_day_for_builds;
    for (const char* tool : {"setuptools", "wheel"}) {
        if (at_.day < tools_day) append(step.words, {"--exclude-newer-package", fmt::format("{}={}", tool, tools_day)});
    }
    for (const auto& package : at_.undated) append(step.words, {"--exclude-newer-package", package + "=false"});
    return step;
}

Steps PackageSteps::install(const std::string& title, const Strings& arguments, bool is_dated) {
    Strings all = arguments;
    if (!at_.is_too_old_for_uv()) {
        for (const auto& kept : guards_.kept) add_once(all, kept);
        append(all, companion_options());
        return {uv_step(title, {"pip", "install", "--python", at_.environment}, all, is_dated)};
    }
    // uv can only work out the list for such a Python, and takes it from files alone.
    Strings files;
    Strings lines = guards_.kept;
    for (auto word = arguments.begin(); word != arguments.end(); ++word) {
        if (!word->starts_with('-')) {
            lines.push_back(*word);
            continue;
        }
        if (*word != "-r") files.push_back(*word);
        files.push_back(*++word);
    }
    const Path wanted = stand_ins_.add("wanted.txt", fmt::format("# {}\n{}\n", join(files, " "), join(lines, "\n")));
    const std::string pins = (wanted.parent_path() / "pins.txt").string();
    // conda has brought certifi in a way that pip cannot undo.
    append(files,
           {wanted.string(), "--no-emit-package", "certifi", "--emit-find-links", "--upgrade", "--output-file", pins});
    return {uv_step("Choose the releases",
                    {"pip", "compile", "--python", ">=3.8", "--python-version", at_.python.text()}, files, is_dated),
            {.title = title,
             .words = {at_.interpreter, "-m", "pip", "install", "--no-deps", "--no-cache-dir", "-r", pins}}};
}

// uv and pip would take a wheel from their cache that was built for another framework or CUDA.
void PackageSteps::compile_in(Step& step) const {
    step.needs_toolkit = true;
    step.variables = at_.build_variables;
    if (step.words.front() == tools_.uv && step.words.at(1) != "tool")
        append(step.words, {"--cache-dir", (at_.build_folder / "uv").string()});
    // conda's nvcc and its compilers work only in the activated environment.
    if (decision_.has_own_nvcc && !tools_.conda.empty())
        step.words.insert(step.words.begin(), {tools_.conda, "run", "--prefix", "./" + at_.environment});
}

// PyPI has another build under the very same version, and would win.
Step PackageSteps::for_unmarked_build(const ChosenPackage& package) const {
    Strings words = at_.is_too_old_for_uv()
                        ? Strings{at_.interpreter, "-m", "pip", "install", "--force-reinstall"}
                        : Strings{tools_.uv, "pip", "install", "--python", at_.environment, "--reinstall"};
    append(words, {"--no-deps", "--no-index", package.requirement});
    append(words, page_option(package));
    return {.title = fmt::format("Get {} for CUDA {}", package.name, decision_.cuda),
            .words = words,
            .needs_pip_settings = tools_.needs_pip_settings};
}

Steps PackageSteps::for_frameworks() {
    Strings arguments;
    Strings names;
    bool is_dated = true;
    Steps steps;
    for (const auto& package : decision_.needs.packages) {
        if (package.source != From::pip) continue;
        names.push_back(fmt::format("{} {}", package.name, package.version));
        if (package.index.empty()) continue;
        // As an index, PyTorch's would hide PyPI's packages behind its old copies. Others have dependencies of their
        // own.
        const Value* framework = framework_named(knowledge_, package.framework);
        const bool has_pages = framework != nullptr && framework->flag("index_picks_build");
        append(arguments, has_pages
                              ? page_option(package)
                              : Strings{"--extra-index-url", package.index, "--index-strategy", "unsafe-best-match"});
        is_dated = is_dated && has_pages;
        if (has_pages && !contains(package.version, "+")) steps.push_back(for_unmarked_build(package));
    }
    const Strings tools = build_tools();
    Strings all = guards_.kept;
    for (const auto& tool : tools) add_once(all, tool);
    append(all, arguments);
    if (!names.empty() || !tools.empty())
        append(steps, install(names.empty() ? "Install the tools for building" : "Install " + join(names, ", "), all,
                              is_dated));
    has_framework_ = true;
    return steps;
}

Steps PackageSteps::for_packages(const Wanted& wanted) {
    Strings arguments = wanted.arguments;
    bool compiles = false;
    if (!at_.is_too_old_for_uv()) append(arguments, wanted.options.for_uv);
    for (const auto& requirement : wanted.requirements) {
        const std::string name = statement_from(requirement, 0).requirement.package;
        const bool is_named = holds(wanted.arguments, requirement) && !name.empty();
        if (wanted.options.upgrades && is_named) append(arguments, {"--upgrade-package", name});
        const auto page = decision_.needs.wheel_pages.find(name);
        if (page != decision_.needs.wheel_pages.end() && !holds(arguments, page->second))
            append(arguments, {"--find-links", page->second});
        if (!holds(decision_.needs.compiled, name) && !(wanted.options.without_isolation && is_named)) continue;
        // With no toolkit it would silently be built for the CPU alone.
        if (page != decision_.needs.wheel_pages.end() && !at_.has_toolkit) {
            append(arguments, {"--only-binary", name});
            continue;
        }
        compiles = true;
        if (!at_.is_too_old_for_uv())
            append(arguments, {"--no-build-isolation-package", name, "--reinstall-package", name});
    }
    // Such an index may have no dates, and pip takes the best release of all.
    if (wanted.has_other_index) append(arguments, {"--index-strategy", "unsafe-best-match"});
    Steps steps = install(wanted.title, arguments, !wanted.has_other_index);
    if (compiles) compile_in(steps.back());
    append(steps.back().variables, wanted.options.variables);
    steps.front().inputs = wanted.files;
    append(steps.front().inputs, wanted.constraint_files);
    return steps;
}

// uv installs what it needs, where it can, and pip the package alone.
Steps PackageSteps::with_pip(const Instruction& package, const std::string& name, const Strings& target) {
    Step step{.words = {at_.interpreter, "-m", "pip", "install", "--no-build-isolation"}};
    Steps steps;
    if (at_.is_too_old_for_uv()) {
        append(step.words, guards_.kept);
    } else {
        Strings arguments{"-r", as_argument(project_, package.target) + "/setup.py", "--no-build-isolation"};
        for (const auto& extra : package.extras) append(arguments, {"--extra", extra});
        steps = install(fmt::format("Install what {} needs", name), arguments);
        step.words.emplace_back("--no-deps");
        if (package.compiles) {
            compile_in(steps.back());
            append(step.words, {"--global-option=build", "--global-option=--build-base=" + objects_of(package)});
        }
    }
    append(step.words, target);
    steps.push_back(step);
    return steps;
}

// setuptools would use those that an earlier build has left beside the sources.
std::string PackageSteps::objects_of(const Instruction& package) const {
    return (at_.build_folder / quick_hash(package.target.string())).string();
}

Steps PackageSteps::for_local_package(const Wanted& wanted) {
    const Instruction& package = wanted.instruction;
    const std::string folder = as_argument(project_, package.target);
    const std::string name = folder == "." ? "the project" : project_.name_of_file(package.target);
    Strings target{package.extras.empty() ? folder : fmt::format("{}[{}]", folder, join(package.extras, ","))};
    if (package.is_editable) target.insert(target.begin(), "-e");
    const bool needs_pip = needs_pip_for(package);
    if (!needs_pip && !wanted.is_isolated) target.emplace_back("--no-build-isolation");
    if (!needs_pip) append(target, wanted.options.for_uv);
    Steps steps = needs_pip ? with_pip(package, name, target) : install("", target);
    steps.back().title = fmt::format("{} {}", package.compiles ? "Build" : "Install", name);
    steps.front().inputs = {package.target};
    steps.front().copies_python_files = !package.is_editable;
    if (package.compiles) compile_in(steps.back());
    if (package.compiles && !needs_pip) {
        const std::string settings =
            fmt::format("[build]\nbuild_base = {}\n", replace_all(objects_of(package), "%", "%%"));
        steps.back().variables.emplace_back("DIST_EXTRA_CONFIG", stand_ins_.add("setup.cfg", settings));
    }
    append(steps.back().variables, wanted.options.variables);
    return steps;
}

Steps PackageSteps::for_wanted(const Wanted& wanted) {
    return wanted.instruction.kind == Instruction::Kind::local_package ? for_local_package(wanted)
                                                                       : for_packages(wanted);
}

Steps PackageSteps::for_lock(const ToolFile& lock, const Variables& variables) {
    using enum ToolFile::Tool;
    struct Use {
        Strings words;
        std::string extra_option;
        std::string environment_variable;
        std::string cache_variable;
    };
    const std::string name = name_of(lock.path);
    const std::map<ToolFile::Tool, Use> uses{
        {pixi, {name == "pixi.lock" ? Strings{"pixi", "install", "--locked"} : Strings{"pixi", "install"}}},
        // --locked would refuse a mirror, and without either uv might rewrite the lock.
        {uv,
         {{tools_.uv, "sync", "--frozen", "--inexact", "--python", at_.python.text()},
          "--extra",
          variables.find("UV_PROJECT_ENVIRONMENT") ? "UV_PROJECT_ENVIRONMENT" : ""}},
        {pylock, {{tools_.uv, "pip", "install", "--python", at_.environment, "-r", name}}},
        {poetry, {{"poetry", "install", "--no-interaction"}, "--extras", "VIRTUAL_ENV", "POETRY_CACHE_DIR"}},
        {pdm, {{"pdm", "sync"}, "--group", "VIRTUAL_ENV", "PDM_CACHE_DIR"}},
        {pipenv, {{"pipenv", "sync"}, "", "VIRTUAL_ENV", "PIPENV_CACHE_DIR"}}};
    const Use& use = uses.at(lock.tool);
    Step step{.title = "Install " + name,
              .words = use.words,
              .file = name,
              .line = 1,
              .needs_pip_settings = tools_.needs_pip_settings,
              .inputs = {lock.path, project_.folder}};
    if (use.environment_variable == "VIRTUAL_ENV" && !find_program(use.words.front(), variables))
        step.words.insert(step.words.begin(), {tools_.uv, "tool", "run"});
    for (const auto& extra : use.extra_option.empty() ? Strings() : extras_of_package(project_, decision_))
        append(step.words, {use.extra_option, extra});
    if (decision_.compiles && !decision_.has_own_nvcc && decision_.match.nvcc_callers.empty()) compile_in(step);
    // uv would keep an extension that is installed, whatever it was built for, and setuptools its objects.
    if (step.needs_toolkit && use.words.front() == tools_.uv) {
        step.words.emplace_back("--reinstall");
        step.variables.emplace_back("DIST_EXTRA_CONFIG", stand_ins_.add("setup.cfg", "[build]\nforce = 1\n"));
    }
    if (step.needs_toolkit && !use.cache_variable.empty())
        step.variables.emplace_back(use.cache_variable, (at_.build_folder / use.words.front()).string());
    if (!use.environment_variable.empty())
        step.variables.emplace_back(use.environment_variable, (project_.folder / at_.environment).string());
    return {step};
}

}  // namespace cudaenv
