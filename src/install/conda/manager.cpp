#include "install/conda/manager.hpp"

#include "core/applied.hpp"
#include "discover/conda_places.hpp"
#include "knowledge/companions.hpp"
#include "platform/files.hpp"
#include "platform/host.hpp"
#include "platform/process.hpp"
#include "store/staging.hpp"
#include "util/secrets.hpp"

namespace cudaenv::conda {
namespace {

constexpr std::chrono::hours longest_solve{1};
constexpr std::chrono::hours longest_install{48};

Variables variables_for(const Context& context, const Path& manager) {
    Variables variables = without_plan(context.variables());
    // Into a pipe conda writes in the system's code page, and crashes on a path that this cannot spell.
    variables.set("PYTHONIOENCODING", "utf-8");
    // Outside its own prompt, an older conda on Windows finds no OpenSSL.
    if (const Path libraries = below(manager.parent_path().parent_path(), "Library/bin"); is_folder(libraries)) {
        Strings folders{libraries.string()};
        append(folders, variables.entries("PATH"));
        variables.set_entries("PATH", folders);
    }
    return variables;
}

// Empty when this installation has none.
Path manager_in(const Path& installation, const std::string& name) {
    for (const char* folder : {"bin", "Scripts", "Library/bin"}) {
        if (Path program = below(installation, folder) / program_file(name); is_executable(program)) return program;
    }
    return {};
}

Launch launch_of(const Context& context, const Path& manager, Strings arguments, const Path& prefix,
                 const Strings& specs) {
    append(arguments, {"--yes", "--prefix", prefix.string(), "--override-channels", "-c", "conda-forge"});
    append(arguments, specs);
    Variables variables = variables_for(context, manager);
    // A toolkit that this driver cannot run still compiles, so the solver is told of a driver that runs them all.
    variables.set("CONDA_OVERRIDE_CUDA", "999");
    variables.set("CONDA_REGISTER_ENVS", "false");
    variables.set("CONDA_REPORT_ERRORS", "false");  // --yes is no consent to upload the report of a crash
    variables.set("MAMBA_REGISTER_ENVS", "false");
    return {manager, arguments, variables};
}

Strings exact_specs(const CondaPackages& packages) {
    Strings specs;
    for (const auto& package : packages)
        specs.push_back(fmt::format("{}={}={}", package.name, package.version, package.build));
    return specs;
}

// The document stands among whatever went to standard error. Null when there is none.
Value json_in(const std::string& output) {
    const Strings lines = split_lines(replace_all(output, {"\0", 1}, ""));  // conda ends each note of progress so
    const auto first = std::ranges::find(lines, "{");
    const auto last = std::find(first, lines.end(), "}");
    try {
        return parse_json(last == lines.end() ? output : join({first, last + 1}, "\n"), "the solver's answer");
    } catch (const Error&) {
        return {};
    }
}

constexpr std::ptrdiff_t most_lines_of_reason = 20;

// As a terminal would leave them: without the turns of a spinner.
Strings lines_shown(const std::string& output) {
    Strings lines = split_lines(output);
    std::erase_if(lines, [](const std::string& line) { return trim(line).empty() || contains(line, "\b"); });
    return lines;
}

// A message starts with its cause.
Strings first_lines(Strings lines) {
    lines.resize(static_cast<std::size_t>(std::min(most_lines_of_reason, std::ssize(lines))));
    return lines;
}

// conda names its error at the start of a line, and may go on to list its settings. The others end with theirs.
Strings reason_in_text(const std::string& output) {
    const Strings lines = lines_shown(output);
    const auto named = std::ranges::find_if(lines, [](const std::string& line) {
        const std::string_view word = before(line, ": ");
        return word.size() < line.size() && word.ends_with("Error") && !contains(trim(word), " ");
    });
    const auto tail = lines.end() - std::min(most_lines_of_reason, std::ssize(lines));
    const auto settings =
        std::find_if(named, lines.end(), [](const std::string& line) { return line.starts_with("`$ "); });
    return first_lines({named == lines.end() ? tail : named, settings});
}

// Each manager, and each age of it, has its own key for the reason. conda's crash has no message, but only `error`.
Strings reasons_in(const Value& answer) {
    Strings reasons;
    for (const auto& entry : answer.rows("log_history")) {
        if (holds(Strings{"error", "critical"}, entry.text_or("level"))) reasons.push_back(entry.text_or("message"));
    }
    for (const auto& one : answer.rows("errors")) append(reasons, reasons_in(one));
    if (reasons.empty()) reasons = answer.texts("solver_problems");
    for (const char* key : {"message", "error"}) {
        if (reasons.empty() && !answer.text_or(key).empty()) reasons = {answer.text(key)};
    }
    return reasons;
}

// Other versions are no help when conda could not read the channel, or crashed.
bool is_about_packages(const Value& answer) {
    return !answer.has("exception_name") ||
           matches_any({"*Package*NotFound*", "*Unsatisfiable*"}, answer.text("exception_name"));
}

CondaPackages packages_in(const Value& actions) {
    CondaPackages packages;
    for (const auto& linked : actions.rows("LINK")) {
        CondaPackage package{.name = linked.text("name"), .version = linked.text("version")};
        package.build = linked.text(linked.has("build_string") ? "build_string" : "build");
        package.address = linked.text_or("url");
        package.is_located = !package.address.empty();
        for (const auto& fetched : actions.rows("FETCH")) {
            if (fetched.text("name") != package.name || !fetched.has("size")) continue;
            package.download_size = static_cast<std::uint64_t>(fetched.number("size"));
            package.address = fetched.text_or("url", package.address);
        }
        packages.push_back(package);
    }
    return packages;
}

void require_success(const Finished& finished, const Path& manager, std::string_view task) {
    throw_if_interrupted();
    if (finished.succeeded()) return;

    throw Error(fmt::format("{} could not {} the packages", manager, task),
                {by_hand("deal with what it reports, and run this again; finished downloads are kept")},
                reason_in_text(finished.output));
}

// Captured, so that it ends with this process and cannot go on writing into a tree that is being cleared away.
Finished run_unseen(const Launch& launch, const Reporter& reporter, const std::function<void()>& meanwhile) {
    Finished finished = run_captured(launch, longest_install, {}, [&](std::string_view) { meanwhile(); });
    for (const auto& line : lines_shown(finished.output)) reporter.detail(line);
    return finished;
}

// Where the manager may be writing each package's file. Into a pipe it prints no progress.
std::vector<Paths> places_in_cache(const Context& context, const Path& manager, const CondaPackages& packages) {
    const Value info =
        json_in(run_captured({manager, {"info", "--json"}, variables_for(context, manager)}, longest_solve).output);
    std::vector<Paths> places;
    for (const auto& package : packages) {
        if (package.download_size == 0 || package.address.empty()) continue;
        const std::string name = package.address.substr(package.address.rfind('/') + 1);
        const std::string by_address = replace_all(replace_all(package.address, "://", "/"), ":", "_");
        Paths& files = places.emplace_back();
        for (const Path cache : info.texts(info.has("pkgs_dirs") ? "pkgs_dirs" : "package cache"))
            append(files, {cache / name, cache / (name + ".partial"), below(cache, by_address)});
    }
    return places;
}

std::uint64_t bytes_arrived(const std::vector<Paths>& places) {
    std::uint64_t bytes = 0;
    for (const auto& files : places) {
        std::uint64_t largest = 0;
        for (const auto& file : files) largest = std::max(largest, stamp_of(file).size);
        bytes += largest;
    }
    return bytes;
}

// Naming the files spares the manager a second solve. False when its cache does not have them
// under those addresses, as with some mirrors.
bool link_by_address(const Context& context, const Path& manager, const CondaPackages& packages, const Path& prefix,
                     const Reporter& reporter, const std::function<void()>& meanwhile) {
    if (!std::ranges::all_of(packages, &CondaPackage::is_located)) return false;
    const Staging scratch(context.store());
    const Path list = scratch.folder() / "packages.txt";
    std::string text = "@EXPLICIT\n";
    for (const auto& package : packages) text += without_secrets(package.address) + "\n";
    replace_file(list, text, Durability::cached);
    const Strings arguments{"install", "--quiet", "--offline", "--file", list.string()};
    return run_unseen(launch_of(context, manager, arguments, prefix, {}), reporter, meanwhile).succeeded();
}

}  // namespace

Path find_manager(const Variables& variables) {
    for (const char* name : {"micromamba", "mamba", "conda"}) {
        const auto program = find_program(name, variables);
        if (!program) continue;
        // What Anaconda Prompt has on PATH is a batch file, which needs cmd and PowerShell to reach the program.
        const Path behind = lower(program->extension().string()) == ".bat"
                                ? manager_in(program->parent_path().parent_path(), name)
                                : Path();
        return behind.empty() ? *program : behind;
    }
    // Their shell integration makes them functions, and leaves the program's path in these.
    for (const char* variable : {"MAMBA_EXE", "CONDA_EXE"}) {
        if (Path program = variables.get(variable); is_executable(program)) return program;
    }
    for (const auto& installation : conda_installations({.variables = variables}, Knowledge())) {
        if (Path program = manager_in(installation, "conda"); !program.empty()) return program;
    }
    throw Error("getting this from conda-forge needs micromamba, mamba or conda, and none was found",
                {by_hand("install micromamba (https://mamba.readthedocs.io). A GCC needs it; for a toolkit or cuDNN "
                         "you can use --source nvidia instead")},
                {"looked on PATH, at MAMBA_EXE and CONDA_EXE, and where conda's installers put it"});
}

std::string name_to_type(const Path& manager, const Variables& variables) {
    const std::string name = manager.stem().string();
    return find_program(name, variables) ? name : as_typed(manager);
}

CondaPackages solve(const Context& context, const Path& manager, const Strings& specs) {
    const Path never_made = context.store().staging() / random_name();
    const Finished finished =
        run_captured(launch_of(context, manager, {"create", "--dry-run", "--json"}, never_made, specs), longest_solve);
    const Value answer = json_in(finished.output);
    if (finished.succeeded() && answer["actions"].has("LINK")) return packages_in(answer["actions"]);
    const std::string search = fmt::format("{} search -c conda-forge {}", name_to_type(manager, context.variables()),
                                           specs.front().substr(0, specs.front().find_first_of("<=>")));
    const Fixes fixes = is_about_packages(answer) ? Fixes{by_hand("ask for other versions, or use --source nvidia"),
                                                          by_running(search, "to see what there is")}
                                                  : Fixes{by_hand("deal with what it reports, or use --source nvidia")};
    const Strings reasons = reasons_in(answer);
    const bool is_lacking =
        answer.has("solver_problems") || (answer.has("exception_name") && is_about_packages(answer));
    throw Error({fmt::format("{} could not get {} from conda-forge", name_of(manager), join(specs, " ")), fixes,
                 reasons.empty() ? reason_in_text(finished.output) : first_lines(lines_shown(join(reasons, "\n"))),
                 is_lacking ? not_in_channel : ""},
                exit_status::failed);
}

std::vector<std::pair<Version, Strings>> search(const Context& context, const Path& manager, const std::string& spec) {
    const Launch launch{manager,
                        {"search", "--json", "--override-channels", "-c", "conda-forge", spec},
                        variables_for(context, manager)};
    const Value answer = json_in(run_captured(launch, longest_solve).output);
    throw_if_interrupted();
    std::vector<std::pair<Version, Strings>> builds;
    // micromamba's form, or conda's.
    for (const auto& build : answer.has("result") ? answer["result"].rows("pkgs") : answer.rows(before(spec, "=")))
        builds.emplace_back(Version::leading(build.text("version")), build.texts("depends"));
    return builds;
}

void make_empty_prefix(const Path& folder) {
    make_folders(folder / "conda-meta");
    replace_file(folder / "conda-meta" / "history", "");
}

void download_packages(const Context& context, const Path& manager, const CondaPackages& packages,
                       const Reporter& reporter) {
    const Staging scratch(context.store());
    make_empty_prefix(scratch.folder());
    const Launch launch = launch_of(context, manager, {"install", "--no-deps", "--download-only"}, scratch.folder(),
                                    exact_specs(packages));
    const auto places = reporter.shows_progress ? places_in_cache(context, manager, packages) : std::vector<Paths>();
    const Reporter::Bar bar = reporter.start_bar("Downloading from conda-forge", download_size_of(packages));
    std::uint64_t shown = 0;
    auto next_look = std::chrono::steady_clock::now();
    const auto advance = [&] {
        if (std::chrono::steady_clock::now() < next_look) return;
        next_look = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
        const std::uint64_t arrived = std::max(shown, bytes_arrived(places));
        bar(arrived - std::exchange(shown, arrived));
    };
    require_success(run_unseen(launch, reporter, advance), manager, "download");
}

void link_packages(const Context& context, const Path& manager, const CondaPackages& packages, const Path& prefix,
                   const Reporter& reporter) {
    const Reporter::Status status = reporter.start_status("Installing with " + name_of(manager));
    const auto tick = [&] { status({}); };
    if (link_by_address(context, manager, packages, prefix, reporter, tick)) return;
    const Launch launch =
        launch_of(context, manager, {"install", "--no-deps", "--quiet"}, prefix, exact_specs(packages));
    require_success(run_unseen(launch, reporter, tick), manager, "install");
}

const Value& toolkit_row(const Knowledge& knowledge, const Version& cuda) {
    for (const auto& row : knowledge.rows("conda", "conda_toolkit")) {
        if (cuda.empty() ? !row.has("to") : row_covers(row, cuda)) return row;
    }
    throw Error(fmt::format("no conda-forge package is known for CUDA {}", cuda), {by_hand("use --source nvidia")});
}

const Value& companion_row(const Knowledge& knowledge, const std::string& name) {
    for (const auto& row : knowledge.rows("conda", "conda_companion")) {
        if (same_ignoring_case(row.text("name"), name)) return row;
    }
    throw Error(
        fmt::format("cudaenv knows no place to fetch {} from", companion_kind(knowledge, name).name),
        {by_hand("download it from " + companion_kind(knowledge, name).home, {Companion{name}.command_to_add()})});
}

const Value& host_compiler_row(const Knowledge& knowledge) {
    for (const auto& row : knowledge.rows("conda", "conda_host_compiler")) {
        if (row.text("platform") == host_platform()) return row;
    }
    throw Error(fmt::format("conda-forge has no host compiler for nvcc on {}", host_platform()),
                {by_hand(fmt::format("leave out --host-compiler, and install {}", this_system.compiler_source))});
}

}  // namespace cudaenv::conda
