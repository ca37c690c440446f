#include "workflows/sync.hpp"

#include "install/ways_round.hpp"
#include "machine/serving_cudnn.hpp"
#include "platform/files.hpp"
#include "select/toolset_choice.hpp"
#include "store/noted_folders.hpp"
#include "workflows/cuda_at_hand.hpp"
#include "workflows/environment_project.hpp"
#include "workflows/pin.hpp"

namespace cudaenv {
namespace {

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

// Its cuDNN is one that is new enough.
InstallRequest request_for_project(const Context& context, const Decision& decision, const Choice& choice) {
    InstallRequest request{.choice = choice, .wants_compiler = decision.compiles && !decision.has_own_nvcc};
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

void write_new_pin(const Context& context, const Request& request, const Reporter& reporter) {
    const auto earlier = pinned_choice(context, request.file);
    if (earlier == request.choice) return;
    const Path above = pinned_folder_of(real_path(request.project()).parent_path());
    write_pin(context, request.file, request.choice);
    reporter.say(
        fmt::format("Wrote {}; commit it, so that others get the same", context.surroundings().shorten(request.file)));
    if (!above.empty() && !earlier)
        reporter.say(fmt::format("  in this folder, it takes the place of {}", above / pin_file_name));
    if (is_present(request.project() / lock_file_name) && !lock_for(request, false))
        reporter.warn(
            {fmt::format("{} was made for the earlier pin", lock_file_name), {by_running("cudaenv lock --update")}});
}

Request settle_pin(const Context& context, const ProjectDecision& decided, Request request, const Reporter& reporter) {
    const bool is_environment = decided.question.environment_is_project;
    const Choice serving = with_serving_cudnn(context, request.choice, decided.question.driver);
    if (!decided.pinned) {
        request.choice = serving;
        if (request.project() != decided.question.environment.prefix || !is_environment)
            write_new_pin(context, request, reporter);
    } else if (serving != request.choice && request.locked_companions.get(cudnn_name).empty()) {
        reporter.warn({fmt::format("{} selects the newest cuDNN, which has dropped this GPU", request.file),
                       {by_running(fmt::format("cudaenv local --cudnn {}", serving.versions().get(cudnn_name)))}});
    }
    if (is_environment) pin_environment(context, decided, request, reporter);
    if (is_present(request.file)) reporter.warn_of_each(outranking_choice(context, Origin::project));
    return request;
}

std::string why_no_kernel_ran(const ProjectDecision& decided, const SyncOptions& options) {
    const Driver& driver = decided.question.driver;
    if (!decided.decision.problems.empty()) return "No kernel was run. See the warning above.";
    if (driver.gpus.empty() || options.for_another_machine) return "No kernel was run, and no GPU was checked.";
    return fmt::format("{} fits {}. No kernel was run, since no toolkit is selected.", driver.gpus.front().title(),
                       driver.title());
}

// A source may lack the very cuDNN that the framework was built with, and have a later one that will do.
std::optional<InstallPlan> with_later_cudnn(const Context& context, InstallRequest wanted, const Choice& pinned,
                                            const Version& least) try {
    if (std::exchange(wanted.choice, pinned) == pinned) return std::nullopt;
    InstallPlan plan = plan_install(context, wanted);
    if (plan.companions.get(cudnn_name).version < least) return std::nullopt;
    return plan;
} catch (const Error&) {
    throw_if_interrupted();
    return std::nullopt;
}

// A registered one, else the next. Empty when only the chosen one will do.
Version other_cuda_for(const ProjectDecision& decided) {
    const auto& builds = decided.decision.match.builds;
    std::vector<Version> others = decided.pinned || builds.empty() ? std::vector<Version>() : builds.front().cuda;
    std::erase(others, decided.decision.cuda);
    std::ranges::stable_sort(others, {}, [&](const Version& one) { return !holds(decided.question.registered, one); });
    return others.empty() ? Version() : others.front();
}

std::optional<InstallPlan> plan_toolkit_for(const Context& context, const ProjectDecision& decided,
                                            const Request& request, const SyncOptions& options,
                                            const Reporter& reporter) {
    if (request.choice.toolkit.kind == Spec::Kind::system) {
        if (!decided.question.compiles.value_or(false) || decided.decision.has_own_nvcc) return std::nullopt;
        throw Error(fmt::format("--build needs a toolkit, and {} selects none", request.file),
                    {by_hand("add --update")});
    }
    InstallRequest wanted = request_for_project(context, decided.decision, request.choice);
    wanted.lock = lock_for(request, options.locked);
    wanted.wants_math_libraries = options.profile != "minimal";
    if (options.for_another_machine) wanted.driver = decided.question.driver;
    wanted = with_options(context, wanted, options);
    if (const auto problem = cannot_complete_toolkit(context, wanted)) {
        reporter.warn(*problem);
        wanted.wants_math_libraries = false;
    }
    wanted.wants_fitting_gcc = wanted.wants_compiler;
    try {
        InstallPlan plan = plan_install(context, wanted);
        if (plan.toolkit) append(plan.other_sources, through_wheels(context, decided));
        return plan;
    } catch (const Error& error) {
        throw_if_interrupted();
        if (auto later = with_later_cudnn(context, wanted, request.choice, decided.decision.cudnn)) return later;
        Problem problem = with_ways_round(error, through_wheels(context, decided)).problem();
        if (const Version other = other_cuda_for(decided); !other.empty() && error.status() == exit_status::failed)
            problem.fixes.insert(
                problem.fixes.begin(),
                by_hand(fmt::format("the project also runs with CUDA {0}, so add --with cuda={0}", other)));
        throw Error(problem, error.status());
    }
}

class Synchroniser {
public:
    Synchroniser(Context& context, const ProjectDecision& decided, const SyncPlan& plan, const SyncOptions& options,
                 SyncLog& log, const Reporter& reporter)
        : context_(context), decided_(decided), plan_(plan), options_(options), log_(log), reporter_(reporter) {}

    SyncReport run() {
        report_.steps = plan_.steps;
        if (plan_.install) report_.install = InstallReport{*plan_.install};
        report_.status = catch_errors([&] { return work(); }, reporter_.fail);
        if (report_.verify) keep_in_log(*report_.verify);
        return report_;
    }

private:
    int work() {
        const ProjectPlan& steps = plan_.steps;
        // It only gets the link, which runs nothing of a project and so needs no consent.
        const bool only_links = decided_.question.environment_is_project;
        const bool is_asked = !options_.makes_environment && reporter_.can_ask && !steps.obstacle;
        const bool makes =
            steps.environment && !options_.mirror && options_.makes_environment.value_or(is_asked || only_links);
        if (makes && steps.obstacle && !options_.dry_run)
            throw Error(*steps.obstacle, exit_status::failed).within("nothing has been changed");
        const bool installs = plan_.install && show_install(context_, *plan_.install, options_, reporter_);
        if (options_.dry_run || (makes && is_asked))
            (options_.dry_run || reporter_.is_verbose ? show_steps : sum_up_steps)(steps, reporter_);
        if (options_.dry_run) return exit_status::done;
        ask_once(installs, makes && is_asked && !only_links);
        if (installs) {
            log_.start();
            report_.install->toolkit = install_as_shown(context_, *plan_.install, options_, reporter_);
        }
        if (!options_.installs()) return exit_status::done;
        const Request request = settle_pin(context_, decided_, plan_.request, reporter_);
        if (is_present(request.file)) {
            report_.pin = request.file;
            note_folder(context_.store(), Noted::pinned, request.project());
        }
        if (!verify_toolkit(request, makes)) return exit_status::failed;
        if (!makes) return leave_steps_to_user();
        report_.verify.reset();
        report_.environment =
            make_environment(context_, decided_, request, report_.steps, options_.for_another_machine, log_, reporter_);
        report_.verify = report_.environment->verify;
        const bool has_failed = report_.verify->result() == Report::Result::failed;
        if (!has_failed || has_users_steps()) list_what_is_left(has_failed);
        return has_failed ? exit_status::failed : exit_status::done;
    }

    void keep_in_log(const Report& verified) {
        for (const auto& stage : verified.stages) {
            reporter_.detail(fmt::format("{:9}{:15}{}", to_text(stage.status), stage.name, stage.detail));
            for (const auto& line : stage.log) reporter_.detail("  | " + line);
        }
        if (verified.result() == Report::Result::failed) log_.start();
    }

    void list_what_is_left(bool has_failed) {
        for (const auto& step : report_.steps.steps) {
            if (step.may_be_done && !has_failed) {
                reporter_.say(fmt::format("note: {}, line {} also asks for `{}`; run that if the project misses it",
                                          step.file, step.line, as_typed(step.words)));
            } else if (step.is_yours) {
                report_.next.push_back(step);
            }
        }
        if (report_.next.empty() && !plan_.steps.activation.empty())
            report_.next.push_back({.words = plan_.steps.activation, .is_yours = true});
    }

    bool has_users_steps() const { return std::ranges::any_of(plan_.steps.steps, &Step::is_yours); }

    void ask_once(bool installs, bool runs_code) const {
        std::vector<Consent> consents = installs ? consents_for(*plan_.install, options_) : std::vector<Consent>();
        if (runs_code)
            consents.push_back({"runs the project's own set-up code", "--env; --no-env only prints the steps"});
        require_consent(consents, reporter_);
    }

    // The framework's own check, or a build, proves more, and takes the place of this one.
    bool verify_toolkit(const Request& request, bool makes) {
        const bool compiles = decided_.decision.compiles;
        const auto builds = [](const Step& step) { return step.needs_toolkit && !step.is_yours; };
        if (makes && (!compiles || std::ranges::any_of(plan_.steps.steps, builds) ||
                      !plan_.steps.environment->record.working_imports.empty()))
            return true;
        if (plan_.install) {
            const auto status = reporter_.start_status("Checking the toolkit");
            report_.verify =
                verify(context_, request,
                       {.compile_only = options_.for_another_machine, .strict = compiles, .is_for_project = true});
            return report_.verify->result() != Report::Result::failed;
        }
        if (decided_.question.driver.state != Driver::State::ready) reporter_.warn(decided_.question.driver.problem);
        reporter_.say(why_no_kernel_ran(decided_, options_));
        return true;
    }

    int leave_steps_to_user() {
        write_stand_ins(plan_.steps);
        if (plan_.steps.obstacle) reporter_.warn(*plan_.steps.obstacle);
        report_.next = plan_.steps.steps;
        return exit_status::done;
    }

    Context& context_;
    const ProjectDecision& decided_;
    const SyncPlan& plan_;
    const SyncOptions& options_;
    SyncLog& log_;
    const Reporter& reporter_;
    SyncReport report_;
};

}  // namespace

SyncPlan plan_sync(const Context& context, const ProjectDecision& decided, const SyncOptions& options,
                   const Reporter& reporter) {
    const Decision& decision = decided.decision;
    if (decision.cuda.empty() && !decided.pinned) throw nothing_to_go_on(decided);
    if (decided.pin_conflict)
        throw Error(*decided.pin_conflict, exit_status::failed).within("nothing has been changed");
    for (const auto& problem : decision.problems) {
        if (problem.severity == Severity::error && decided.cannot_run())
            throw Error(problem, exit_status::failed).within("nothing has been changed");
        reporter.warn(problem);
    }
    SyncPlan plan{request_for(context, decided)};
    if (!decided.pinned) refuse_to_hide_default(context, plan.request);
    const Choice& choice = plan.request.choice;
    if ((decision.compiles || !choice.msvc.empty()) && !options.for_another_machine && !options.mirror) {
        if (const auto missing =
                missing_visual_studio(context, first_known({choice.toolkit.version, decision.cuda}), choice))
            reporter.warn(decision.compiles ? missing->led_by("this project compiles CUDA code") : *missing);
    }
    const auto status = reporter.start_status("Planning");
    plan.install = plan_toolkit_for(context, decided, plan.request, options, reporter);
    plan.steps = steps_for(context, decided);
    return plan;
}

SyncReport carry_out_sync(Context& context, const ProjectDecision& decided, const SyncPlan& plan,
                          const SyncOptions& options, SyncLog& log, const Reporter& reporter) {
    return Synchroniser(context, decided, plan, options, log, reporter).run();
}

}  // namespace cudaenv
