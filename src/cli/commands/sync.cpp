#include "workflows/sync.hpp"
#include "cli/deciding.hpp"
#include "cli/finding.hpp"
#include "cli/installing.hpp"
#include "cli/output.hpp"
#include "cli/planning.hpp"
#include "platform/progress.hpp"

namespace cudaenv {
namespace {

SyncOptions read_sync_options(const Context& context, const Arguments& arguments) {
    SyncOptions options{read_install_options(context, arguments), is_for_another_machine(arguments)};
    if (arguments.has("--env")) refuse_options(arguments, {"--no-env", "--download-only"}, "--env");
    if (arguments.has("--update")) refuse_options(arguments, {"--locked"}, "--update");
    if (arguments.has("--env") || arguments.has("--no-env")) options.makes_environment = arguments.has("--env");
    return options;
}

// It speaks as `shown` does, and also writes to the log. Its failures name the log, once there is one.
Reporter recording(SyncLog& log, const Reporter& shown) {
    const auto also_here = [&log](const std::function<void(std::string_view)>& show) {
        return [&log, show](std::string_view line) {
            log.write(line);
            show(line);
        };
    };
    Reporter both = shown;
    both.say = also_here(shown.say);
    both.detail = also_here(shown.detail);
    both.start_status = [detail = both.detail](const std::string& label) {
        detail(label);
        return start_status(label, detail);
    };
    both.warn = [&log, warn = shown.warn](const Problem& problem) {
        log.write(trim(describe_problem(problem.led_by("warning"))));
        warn(problem);
    };
    both.fail = [&log, fail = shown.fail](Problem problem) {
        log.write(trim(describe_problem(problem)));
        if (!log.path().empty() && !was_interrupted())
            problem.labelled_facts.emplace_back("full log", log.path().string());
        fail(problem);
    };
    return both;
}

Value json_of_sync(const SyncReport& report, const Value& plan) {
    Value environment;
    if (report.environment)
        environment = Value::object({{"path", report.environment->environment.prefix.string()},
                                     {"python", report.environment->environment.program.string()}});
    return plan.with({{"install", report.install ? json_of(*report.install) : Value()},
                      {"pin", text_or_null(report.pin.string())},
                      {"environment", environment},
                      {"ready", report.environment && report.environment->is_ready},
                      {"verify", report.verify ? json_of_report(*report.verify) : Value()}});
}

void tell_outcome(const Context& context, const Project& project, const SyncReport& report) {
    if (report.verify) warn_of_each(report.verify->warnings);
    if (report.environment) {
        const bool is_ready = report.environment->is_ready;
        tell((is_ready ? "Ready: " : "Unfinished: ") + report.environment->verdict);
    }
    for (const auto& step : report.next) {
        if (step.is_yours && !step.file.empty() && report.steps.environment)
            tell(fmt::format("cudaenv does not run {}, line {}. Read it before you do.", step.file, step.line));
    }
    if (report.next.empty()) return;
    const Strings commands = commands_to_type(context, project, report.steps, report.next);
    if (report.environment && commands.size() == 1) return tell("Next: " + commands.front());
    const bool has_own_steps = !std::ranges::all_of(report.next, &Step::is_yours);
    tell(has_own_steps && !report.steps.obstacle && report.steps.environment
             ? "Next (`cudaenv sync --env` does this for you):"
             : "Next:");
    for (const auto& command : commands) tell("  " + command);
}

int sync_project(Context& context, const Arguments& arguments) {
    const bool as_json = arguments.has("--json");
    const Reporter shown = terminal_reporter(as_json, arguments.has("--verbose"));
    const SyncOptions options = read_sync_options(context, arguments);
    const ProjectDecision decided = decide_folder(context, arguments.get("DIR"), read_question(context, arguments),
                                                  arguments.has("--update") ? PinUse::renewed : PinUse::followed,
                                                  install_source(context, options.source), shown);
    if (!as_json) print_decision(decided.decision, options.dry_run || shown.is_verbose ? Length::whole : Length::brief);
    SyncLog log(work_folder_of(context, decided.project));
    const Reporter reporter = recording(log, shown);

    // A script gets its document also when there is no plan.
    SyncReport report;
    const int status = report_errors([&] {
        find_installed(context, decided, options);
        const SyncPlan plan = plan_sync(context, decided, options, reporter);
        print_plan_remarks(plan.steps, as_json);
        report = carry_out_sync(context, decided, plan, options, log, reporter);
        return report.status;
    });
    const bool has_failed = report.verify && report.verify->result() == Report::Result::failed;
    if (as_json) {
        print_json(json_of_sync(report, json_of_plan(context, decided, report.steps)));
    } else if (has_failed) {
        print_report(context.variables(), {.stages = {report.verify->decisive_stage()}});
    } else if (report.verify && !report.environment) {
        print_verdict(context.variables(), *report.verify);
    }
    if (has_failed && !log.path().empty()) tell("full log: " + log.path().string());
    tell_outcome(context, decided.project, report);
    return status;
}

}  // namespace

Command sync_command() {
    auto options = install_options(deciding_options(toolkit_options()));
    options.insert(options.begin(),
                   {{"DIR", "", "the project's folder; by default this one", Option::Offer::folders},
                    {"--env", "", "make its Python environment without being asked; this runs its set-up code"},
                    {"--no-env", "", "only print the commands that make it"},
                    {"--update", "", "decide afresh, and rewrite the pin"}});
    put_in_sections(
        options,
        {{"", {"DIR", "--env", "--no-env", "--update", "--dry-run", "--source", "--accept-license", "--verbose"}},
         {"When the files do not say it all", {"--with", "--for", "--as-of", "--extra", "--build", "--no-build"}},
         {"For another machine", {"--gpu", "--driver", "--download-only", "--platform"}}},
        "Rarely needed");
    return {"sync",         Group::switching, "get a project running: its CUDA, Python, packages and builds",
            "cudaenv sync", options,          sync_project};
}

}  // namespace cudaenv
