#include "cli/choosing.hpp"
#include "cli/deciding.hpp"
#include "cli/installing.hpp"
#include "cli/machine_options.hpp"
#include "cli/output.hpp"
#include "cli/verifying.hpp"
#include "install/project_needs.hpp"
#include "platform/files.hpp"
#include "select/effect.hpp"

namespace cudaenv {
namespace {

// What has been done so far, for the JSON.
struct SyncRecord {
    Value install;
    Value verify;
    Path pin;
};

int install_for_project(Context& context, const Arguments& arguments, const Decision& decision, const Request& request,
                        SyncRecord& record) {
    InstallRequest wanted = request_for_project(context, decision, request.choice);
    wanted.lock = lock_for(request, arguments.has("--locked"));
    wanted.profile = arguments.get("--profile");
    if (wanted.profile == "minimal") wanted.wants_math_libraries = false;
    wanted.components = arguments.all("--component");
    wanted.wants_host_compiler = arguments.has("--host-compiler");
    wanted.takes_unconfirmed_patches = arguments.has("--allow-unverified") && !arguments.has("--locked");
    wanted.source = read_source(context, arguments);
    wanted.driver = read_described_driver(context, arguments);
    if (const auto problem = cannot_complete_toolkit(context, wanted)) {
        warn(*problem);
        wanted.wants_math_libraries = false;
    }
    const InstallOutcome outcome = show_and_install(context, arguments, wanted);
    record.install = outcome.plan;
    context.reload();
    return outcome.status;
}

// Without it the rest is still of use, and `verify` then says what a build would meet.
void get_fitting_gcc(Context& context, const Arguments& arguments, const Choice& choice) {
    if (!lacks_fitting_gcc(context, choice)) return;
    tell(fmt::format("CUDA {} refuses this machine's usual compiler, so it needs an older GCC", choice.toolkit.text));
    try {
        show_and_install(context, arguments,
                         {.choice = {choice.toolkit}, .wants_compiler = true, .wants_host_compiler = true});
    } catch (const Error& error) {
        throw_if_interrupted();
        warn(error.problem());
    }
    throw_if_interrupted();
    context.reload();
}

int verify_project(const Context& context, const Arguments& arguments, const Decision& decision, const Request& request,
                   SyncRecord& record) {
    const VerifyOptions options{.compile_only = is_for_another_machine(arguments), .strict = decision.compiles};
    const Report report = verify(context, request, options);
    record.verify = json_of_report(report);
    if (!arguments.has("--json")) print_report(context.variables(), report);
    for (const auto& warning : report.warnings) warn(warning);
    return report.result() == Report::Result::failed ? exit_status::failed : exit_status::done;
}

void tell_what_was_not_run(const Arguments& arguments, const Decision& decision, const Driver& driver) {
    if (driver.state != Driver::State::ready) warn(driver.problem);
    if (!decision.problems.empty()) return tell("No kernel was run. See the warning above.");
    tell(driver.gpus.empty() || is_for_another_machine(arguments)
             ? "No kernel was run, and no GPU was checked."
             : fmt::format("{} fits {}. No kernel was run, since no toolkit is selected.", driver.gpus.front().title(),
                           driver.title()));
}

void tell_next_steps(const Context& context, const ProjectDecision& project, bool has_toolkit) {
    const bool follows_pins = !context.variables().get(hook_variable).empty() ||
                              holds(context.variables().folders("PATH"), context.store().shims());
    Strings steps = project.own_install.chooses_builds ? Strings() : project.decision.pip;
    if (!project.own_install.command.empty()) steps.push_back(project.own_install.command);
    if (project.own_install.chooses_builds && project.decision.needs_pip_command) {
        tell(
            "The project's own files lead to another build, so run the last command in the environment that they "
            "make.");
        for (const auto& command : project.decision.pip) steps.push_back(command + " --force-reinstall");
    }
    if (has_toolkit && !follows_pins) {
        tell(
            "This shell does not follow the pin by itself, so put `cudaenv exec --` before each command, or run "
            "`cudaenv setup`.");
        for (auto& step : steps) step.insert(0, "cudaenv exec -- ");
    }
    if (steps.empty()) steps.emplace_back("cudaenv current");
    if (project.folder != real_path(context.surroundings().working_folder()))
        steps.insert(steps.begin(), "cd " + as_typed(project.folder));
    tell("Next:");
    for (const auto& step : steps) tell("  " + step);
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

void write_first_pin(const Request& request) {
    const Path folder = request.project();
    const Path above = pinned_folder_of(real_path(folder).parent_path());
    clear_abandoned_temporaries(folder);
    if (is_link(request.file)) remove_tree(request.file);
    replace_file(request.file, format_pin(request.choice));
    tell(fmt::format("Wrote {}; commit it, so that others get the same", request.file));
    if (!above.empty()) tell(fmt::format("  in this folder, it takes the place of {}", above / pin_file_name));
}

int carry_out_sync(Context& context, const Arguments& arguments, const ProjectDecision& project, const Driver& driver,
                   SyncRecord& record) {
    const Decision& decision = project.decision;
    if (decision.cuda.empty() && !project.pinned) throw nothing_to_go_on(context, project, driver);
    for (const auto& problem : decision.problems) {
        if (problem.severity == Severity::error && !project.pinned)
            throw Error(problem, exit_status::failed).within("nothing has been changed");
        warn(problem);
    }
    const Request request = project.pinned.value_or(
        Request{decision.pin(context.knowledge()), Origin::project, project.folder / pin_file_name});
    if (!project.pinned) refuse_to_hide_default(context, request);
    const bool has_toolkit = request.choice.toolkit.kind != Spec::Kind::system;
    if (!has_toolkit && arguments.has("--build")) {
        throw Error(fmt::format("--build needs a toolkit, and {} selects none", request.file),
                    {by_hand("delete that file, and run this command again")});
    }
    if (has_toolkit) {
        if (const int status = install_for_project(context, arguments, decision, request, record);
            status != exit_status::done)
            return status;
    }
    if (arguments.has("--dry-run") || arguments.has("--download-only")) return exit_status::done;
    if (has_toolkit && decision.compiles) get_fitting_gcc(context, arguments, request.choice);

    record.pin = request.file;
    if (!project.pinned) write_first_pin(request);
    warn_if_outranked(context, Origin::project);
    if (!has_toolkit) tell_what_was_not_run(arguments, decision, driver);
    const int status = has_toolkit ? verify_project(context, arguments, decision, request, record) : exit_status::done;
    if (status == exit_status::done) tell_next_steps(context, project, has_toolkit);
    return status;
}

int sync_project(Context& context, const Arguments& arguments) {
    catch_interrupts();
    if (arguments.has("--locked")) refuse_options(arguments, {"--profile", "--component"}, "--locked");
    if (arguments.has("--host-compiler"))
        refuse_options(arguments, {"--download-only", "--platform"}, "--host-compiler");
    Question question = read_question(context, arguments);
    question.system = &system_of(arguments.get("--platform"));
    if (arguments.has("--platform") && !is_for_another_machine(arguments)) question.driver = {};
    const ProjectDecision project = decide_folder(context, arguments.get("DIR"), question);
    if (!arguments.has("--json")) print_decision(project.decision);
    SyncRecord record;
    const int status =
        report_errors([&] { return carry_out_sync(context, arguments, project, question.driver, record); });
    if (arguments.has("--json")) {
        print_json(json_of(project.decision)
                       .with({{"install", record.install},
                              {"pin", text_or_null(record.pin.string())},
                              {"verify", record.verify}}));
    }
    return status;
}

}  // namespace

Command sync_command() {
    auto options = install_options(deciding_options(toolkit_options()));
    options.insert(options.begin(), {"DIR", "", "the project's folder; by default this one", Option::Offer::folders});
    return {
        "sync",         Group::switching, "read a project, install the CUDA that it needs, write its pin, and verify",
        "cudaenv sync", options,          sync_project};
}

}  // namespace cudaenv
