#include "workflows/sync.hpp"

#include "core/applied.hpp"
#include "machine/fit.hpp"
#include "machine/host_compilers.hpp"
#include "machine/serving_cudnn.hpp"
#include "platform/files.hpp"
#include "select/effect.hpp"
#include "workflows/pin.hpp"

namespace cudaenv {
namespace {

std::optional<Statement> pin_as_statement(const Context& context, const Request& pinned) {
    const Spec& spec = pinned.choice.toolkit;
    const auto toolkits =
        spec.kind == Spec::Kind::system ? std::vector<const Toolkit*>() : matching_toolkits(context.catalog(), spec);
    const Version cuda =
        spec.kind == Spec::Kind::version || toolkits.empty() ? spec.version : toolkits.front()->version;
    if (cuda.empty()) return std::nullopt;
    const Strings lines = split_lines(read_file(pinned.file, largest_pin).value_or(""));
    const auto line =
        std::ranges::find_if(lines, [&](const std::string& text) { return contains(before(text, "#"), spec.text); });
    return Statement{
        .requirement = {.text = spec.text, .package = "cuda-version", .range = whole_series(cuda.first(2))},
        .line = line == lines.end() ? 1 : static_cast<std::size_t>(line - lines.begin()) + 1,
        .file = pinned.file};
}

Problems disagreement_with_pin(const Request& pinned, const Decision& decision) {
    Strings others;
    for (const auto& evidence : decision.evidence) {
        if (evidence.lost_to_pin) others.push_back(fmt::format("{} says {}", evidence.place(), evidence.text));
    }
    if (pinned.choice.toolkit.kind == Spec::Kind::system && decision.needs_toolkit())
        others.push_back(fmt::format("they need CUDA {}", decision.cuda));
    const CompanionSpec cudnn = pinned.choice.with.get(cudnn_name);
    const bool is_too_old =
        !cudnn.version.empty() && (cudnn.version[0] != decision.cudnn[0] ||
                                   cudnn.version.first(2) < decision.cudnn.first(cudnn.version.first(2).size()));
    if (decision.needs_libraries && !decision.cudnn.empty() && (cudnn.none || is_too_old))
        others.push_back(fmt::format("{} needs cuDNN {}", decision.match.title, decision.cudnn));
    if (others.empty()) return {};
    Fixes fixes{by_hand("to follow them, delete that file and run `cudaenv sync`")};
    if (pinned.choice.toolkit.kind == Spec::Kind::system && decision.compiles && !decision.needs_libraries)
        fixes.push_back(by_hand("if you do not build the project's CUDA code, keep that file, and add --no-build"));
    return {{fmt::format("the project's files disagree with {}, which wins", pinned.file), fixes, others}};
}

// A pin further up counts too, but not one outside this repository, or one that covers the whole home folder.
std::optional<Request> pin_of_project(const Context& context, const Path& folder) {
    const auto home = context.surroundings().find_home();
    for (Path at = real_path(folder);; at = at.parent_path()) {
        if (auto request = read_project_request(context, at)) return request;
        const Path above = at.parent_path();
        if (is_present(at / ".git") || !above.has_relative_path() || (home && is_within(real_path(*home), above)))
            return std::nullopt;
    }
}

// A pin there would decide for every folder below it that has none.
void refuse_to_hide_default(const Context& context, const Request& request) {
    const auto home = context.surroundings().find_home();
    if (!home || !is_within(real_path(*home), real_path(request.project()))) return;
    if (!context.catalog().global && !context.site_choice()) return;
    const std::string choice = request.choice.toolkit.text + request.choice.flags();
    throw Error(
        fmt::format("a pin in {} would hide your default in all of your folders", request.project()),
        {by_hand("move the project into a folder of its own, and run this command there"),
         {.commands = {"cudaenv local --force " + choice, "cudaenv sync"}, .purpose = "to pin it all the same"}},
        {"nothing has been changed"});
}

// `sync` never rewrites a pin, so it would go on with that one's toolkit.
void refuse_to_pass_over_users_cuda(const Context& context, const ProjectDecision& project) {
    const auto& typed = project.question.pin;
    if (!project.pinned || !typed || !typed->file.empty()) return;
    const auto pinned = pin_as_statement(context, *project.pinned);
    const Version cuda = typed->requirement.range.first_named();
    if (!pinned || can_agree(pinned->requirement.range.first_named(), cuda)) return;
    throw Error(fmt::format("{} disagrees with {}, which says {}", typed->requirement.text, pinned->file,
                            pinned->requirement.text),
                {by_hand("delete that file, and run this command again")}, {"nothing has been changed"});
}

// Its cuDNN is one that is new enough.
InstallRequest request_for_project(const Context& context, const Decision& decision, const Choice& choice) {
    InstallRequest request{.choice = choice, .wants_compiler = decision.compiles};
    const CompanionSpec named = choice.with.get(cudnn_name);
    if (!decision.needs_libraries || decision.cudnn.empty() || named.none || named.version.size() > 1 ||
        !can_agree(named.version, decision.cudnn))
        return request;
    const auto builds = fitting_builds(context.catalog(), cudnn_name, decision.cuda);
    const auto will_do = [&](const Companion* build) {
        return build->version[0] == decision.cudnn[0] && build->version >= decision.cudnn;
    };
    request.choice.with[cudnn_name].version = decision.cudnn.first(std::ranges::any_of(builds, will_do) ? 1 : 2);
    return request;
}

// Why the registered toolkit must do without its math libraries; none when it has them, or they can be had.
std::optional<Problem> cannot_complete_toolkit(const Context& context, InstallRequest request) {
    const auto toolkits = matching_toolkits(context.catalog(), request.choice.toolkit);
    if (toolkits.empty() || toolkits.front()->math_libraries ||
        (request.wants_compiler && !toolkits.front()->can_build()))
        return std::nullopt;
    request.choice.with.clear();
    try {
        plan_install(context, request);
        return std::nullopt;
    } catch (const Error& error) {
        throw_if_interrupted();
        Strings facts{error.what()};
        append(facts, error.problem().facts);
        return Problem{fmt::format("CUDA {} lacks some of its math libraries, so the project may fail to build or load",
                                   toolkits.front()->name),
                       {by_running(fmt::format("cudaenv install {} --profile default", request.choice.toolkit.text),
                                   "when the download works")},
                       facts};
    }
}

bool lacks_fitting_gcc(const Context& context, const Choice& choice) {
    if (!this_system.has_unix_builds || !choice.gcc.empty()) return false;
    const Activation activation = activate(context, {choice, Origin::argument});
    if (!activation.selection.toolkit) return false;
    const Toolkit& toolkit = *activation.selection.toolkit;
    const auto layout = read_layout(toolkit.root, context.knowledge());
    if (!layout || !toolkit.compiler) return false;
    const Variables variables = activation.applied_to(context.variables());
    const HostCompilers compilers{context.knowledge(), *layout, toolkit, variables};
    const auto candidates = compilers.candidates();
    return candidates.empty() || !compilers.judge(candidates.front()).refusal.empty();
}

// Without it the rest is still of use, and `verify` then says what a build would meet.
void get_fitting_gcc(Context& context, const Choice& choice, const InstallOptions& given, const Reporter& reporter) {
    if (!lacks_fitting_gcc(context, choice)) return;
    reporter.say(
        fmt::format("CUDA {} refuses this machine's usual compiler, so it needs an older GCC", choice.toolkit.text));
    const InstallOptions options{
        .source = given.source, .host_compiler = true, .accepts_licence = given.accepts_licence};
    try {
        const InstallRequest request =
            with_options(context, {.choice = {choice.toolkit}, .wants_compiler = true}, options);
        install_with_consent(context, plan_install(context, request), options, reporter);
    } catch (const Error& error) {
        throw_if_interrupted();
        reporter.warn(error.problem());
    }
    throw_if_interrupted();
}

void write_first_pin(const Context& context, const Request& request, const Reporter& reporter) {
    const Path above = pinned_folder_of(real_path(request.project()).parent_path());
    write_pin(context, request.file, request.choice);
    reporter.say(fmt::format("Wrote {}; commit it, so that others get the same", request.file));
    if (!above.empty()) reporter.say(fmt::format("  in this folder, it takes the place of {}", above / pin_file_name));
}

std::string why_no_kernel_ran(const ProjectDecision& project, const SyncOptions& options) {
    const Driver& driver = project.question.driver;
    if (!project.decision.problems.empty()) return "No kernel was run. See the warning above.";
    if (driver.gpus.empty() || options.for_another_machine) return "No kernel was run, and no GPU was checked.";
    return fmt::format("{} fits {}. No kernel was run, since no toolkit is selected.", driver.gpus.front().title(),
                       driver.title());
}

void add_next_commands(const Context& context, const ProjectDecision& project, bool has_toolkit, SyncReport& report) {
    const bool follows_pins = !context.variables().get(hook_variable).empty() ||
                              holds(context.variables().folders("PATH"), context.store().shims());
    Strings steps = project.own_install.chooses_builds ? Strings() : project.decision.pip;
    if (!project.own_install.chooses_builds && !project.decision.build_tools.empty())
        steps.push_back(project.decision.build_tools);
    if (!project.own_install.command.empty()) steps.push_back(project.own_install.command);
    if (project.own_install.chooses_builds && project.decision.needs_pip_command) {
        report.advice.emplace_back(
            "The project's own files lead to another build, so run the last command in the environment that they "
            "make.");
        append(steps, project.decision.pip);
    }
    if (has_toolkit && !follows_pins) {
        report.advice.emplace_back(
            "This shell does not follow the pin by itself, so put `cudaenv exec --` before each command, or run "
            "`cudaenv setup`.");
        for (auto& step : steps) step.insert(0, "cudaenv exec -- ");
    }
    if (steps.empty()) steps.emplace_back("cudaenv current");
    if (project.folder != real_path(context.surroundings().working_folder()))
        steps.insert(steps.begin(), "cd " + as_typed(project.folder));
    report.next_commands = steps;
}

int pin_and_verify(Context& context, const ProjectDecision& project, const SyncPlan& plan, const SyncOptions& options,
                   const Reporter& reporter, SyncReport& report) {
    const bool compiles = project.decision.compiles;
    if (plan.install && compiles) get_fitting_gcc(context, plan.request.choice, options, reporter);
    report.pin = plan.request.file;
    Request request = plan.request;
    const Choice serving = with_serving_cudnn(context, request.choice, project.question.driver);
    if (!project.pinned) {
        request.choice = serving;
        write_first_pin(context, request, reporter);
    } else if (serving != request.choice && request.locked_companions.get(cudnn_name).empty()) {
        reporter.warn({fmt::format("{} selects the newest cuDNN, which has dropped this GPU", request.file),
                       {by_running(fmt::format("cudaenv local --cudnn {}", serving.versions().get(cudnn_name)))}});
    }
    reporter.warn_of_each(outranking_choice(context, Origin::project));
    if (plan.install) {
        report.verify = verify(context, request, {.compile_only = options.for_another_machine, .strict = compiles});
        if (report.verify->result() == Report::Result::failed) return exit_status::failed;
    } else {
        if (project.question.driver.state != Driver::State::ready) reporter.warn(project.question.driver.problem);
        reporter.say(why_no_kernel_ran(project, options));
    }
    add_next_commands(context, project, plan.install.has_value(), report);
    return exit_status::done;
}

}  // namespace

ProjectDecision decide_folder(const Context& context, const std::string& folder, Question question,
                              const Reporter& reporter) {
    const Project project =
        read_project(context.surroundings().absolute(folder.empty() ? "." : folder),
                     context.surroundings().find_home().value_or(Path()), context.surroundings().variables);
    reporter.warn_of_each(project.unread);
    const auto pinned = pin_of_project(context, project.folder);
    if (pinned && !question.pin) question.pin = pin_as_statement(context, *pinned);
    ProjectDecision decided{project.folder, question, pinned, decide(context.knowledge(), project, question)};
    Strings cited;
    for (const auto& evidence : decided.decision.evidence) {
        if (evidence.lost_to.empty()) cited.push_back(evidence.file);
    }
    decided.own_install = own_install_of(project, cited, decided.decision.groups, decided.decision.compiles);
    if (pinned) {
        if (!is_same_file(pinned->project(), project.folder))
            reporter.say(fmt::format("note: this folder follows {}; `cudaenv local` here gives it a pin of its own",
                                     pinned->file));
        for (const auto& warning : pinned->warnings) reporter.warn({warning});
        reporter.warn_of_each(disagreement_with_pin(*pinned, decided.decision));
    }
    return decided;
}

Error nothing_to_go_on(const Context& context, const ProjectDecision& project) {
    if (!project.decision.compiles && !project.decision.evidence.empty()) {
        return Error(fmt::format("{} asks for builds that use no CUDA", project.folder),
                     {by_hand("to use a GPU, ask for a CUDA build in " + project.decision.evidence.front().place())});
    }
    Driver as_if_ready = project.question.driver;
    as_if_ready.state = Driver::State::ready;
    Version newest;
    for (const auto& series : known_series(context.knowledge())) {
        if (newest.empty() || hardware_problems(context.knowledge(), as_if_ready, series, {}).empty()) newest = series;
    }
    return Error(
        fmt::format(fmt::runtime(project.decision.compiles ? "{} compiles CUDA code, but no file says with which CUDA"
                                                           : "no file in {} says which CUDA it needs"),
                    project.folder),
        {by_hand(fmt::format("write a version, such as {}, into a file {} there, and run `cudaenv sync`", newest,
                             pin_file_name))},
        {"cudaenv reads requirements, conda environments, pyproject.toml, setup.py, locks, Dockerfiles and "
         "CMakeLists.txt, and does not guess"});
}

SyncPlan plan_sync(const Context& context, const ProjectDecision& project, const SyncOptions& options,
                   const Reporter& reporter) {
    const Decision& decision = project.decision;
    if (decision.cuda.empty() && !project.pinned) throw nothing_to_go_on(context, project);
    refuse_to_pass_over_users_cuda(context, project);
    for (const auto& problem : decision.problems) {
        if (problem.severity == Severity::error && !project.pinned)
            throw Error(problem, exit_status::failed).within("nothing has been changed");
        reporter.warn(problem);
    }
    const Request request = project.pinned.value_or(
        Request{decision.pin(context.knowledge()), Origin::project, project.folder / pin_file_name});
    if (!project.pinned) refuse_to_hide_default(context, request);
    if (request.choice.toolkit.kind == Spec::Kind::system) {
        if (!project.question.compiles.value_or(false)) return {request};
        throw Error(fmt::format("--build needs a toolkit, and {} selects none", request.file),
                    {by_hand("delete that file, and run this command again")});
    }
    InstallRequest wanted = request_for_project(context, decision, request.choice);
    wanted.lock = lock_for(request, options.locked);
    wanted.wants_math_libraries = options.profile != "minimal";
    if (options.for_another_machine) wanted.driver = project.question.driver;
    wanted = with_options(context, wanted, options);
    if (const auto problem = cannot_complete_toolkit(context, wanted)) {
        reporter.warn(*problem);
        wanted.wants_math_libraries = false;
    }
    return {request, plan_install(context, wanted)};
}

SyncReport carry_out_sync(Context& context, const ProjectDecision& project, const SyncPlan& plan,
                          const SyncOptions& options, const Reporter& reporter) {
    SyncReport report;
    if (plan.install)
        report.status = report.install.emplace(install_with_consent(context, *plan.install, options, reporter)).status;
    if (report.status != exit_status::done || !options.installs()) return report;
    report.status =
        catch_errors([&] { return pin_and_verify(context, project, plan, options, reporter, report); }, reporter.fail);
    return report;
}

}  // namespace cudaenv
