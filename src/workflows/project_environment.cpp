#include "workflows/project_environment.hpp"

#include "python/link.hpp"
#include "solve/frameworks.hpp"
#include "workflows/project_imports.hpp"
#include "workflows/step_runner.hpp"

namespace cudaenv {
namespace {

Steps own_steps(const ProjectPlan& plan) {
    Steps steps = plan.steps;
    std::erase_if(steps, std::mem_fn(&Step::is_yours));
    return steps;
}

void make_afresh(const Step& step, const std::function<void()>& run, const std::string& made_for,
                 EnvironmentState& state) {
    if (state.is_own) remove_tree(state.folder);
    announce_environment(state);
    // What a failure or Ctrl-C leaves is cudaenv's too, and the next run replaces it.
    const auto claim = [&] {
        if (is_real_folder(state.folder)) claim_environment(state);
    };
    try {
        run();
    } catch (const Error&) {
        claim();
        throw;
    }
    claim();
    if (!state.is_own) throw Error(fmt::format("this step made no {}: {}", state.folder, step.title));
    state.record.made_for = made_for;
    state.save();
}

// A package's own set-up code can run pip, which no flag of a step reaches.
void require_chosen_builds(const Decision& decision, const Path& folder) {
    const Environment environment = environment_at(folder);
    for (const auto& package : decision.needs.packages) {
        const std::string found = lower(environment.whole_version_of(package.name));
        const bool is_same_release = can_agree(Version::leading(found), Version::leading(package.version));
        // PyTorch's own index marks the build that PyPI leaves plain, and a lock may take it from there.
        const bool is_same_build =
            package.index.empty() ? !contains(found, "+") || cuda_in(found) == decision.cuda || found == package.version
                                  : after(found, "+") == after(package.version, "+");
        if (package.source == ChosenPackage::Source::conda || found.empty() || (is_same_release && is_same_build))
            continue;
        throw Error(fmt::format("{} {} is installed in place of {}", package.name, found, package.version),
                    {by_hand("find in the log what asks for it, and change that or name that release with --with")});
    }
}

void run_steps(StepRunner& runner, const Decision& decision, ProjectPlan& plan) {
    EnvironmentState& state = *plan.environment;
    const Steps steps = own_steps(plan);
    state.record.has_additions = state.has_users_additions();
    bool must_run = state.lacks_something();
    const Strings earlier = std::exchange(state.record.done, {});
    for (std::size_t at = 0; at < steps.size(); ++at) {
        const Step& step = steps[at];
        const auto run = [&] { runner.run(step, plan.selection, fmt::format("[{}/{}]", at + 1, steps.size())); };
        must_run = must_run || !holds(earlier, mark_of(step)) ||
                   (step.makes == Step::Makes::link && !is_linked(environment_at(state.folder)));
        if (step.makes == Step::Makes::environment) {
            make_afresh(step, run, plan.made_for, state);
            continue;
        }
        if (must_run) {
            state.record.working_imports.clear();
            try {
                run();
            } catch (const Error&) {
                if (state.exists) state.save();
                throw;
            }
            if (at + 1 == steps.size()) require_chosen_builds(decision, state.folder);
        }
        // After it, since a build may write sources of its own.
        state.record.done.push_back(mark_of(step));
        if (must_run && state.exists) state.save();
    }
}

const Stage* stage_named(const Report& report, const char* name) {
    const auto found = std::ranges::find(report.stages, name, &Stage::name);
    return found == report.stages.end() ? nullptr : &*found;
}

void judge_readiness(const ProjectDecision& decided, const ProjectPlan& plan, bool for_another_machine,
                     EnvironmentReport& report) {
    const Stage* imported = stage_named(report.verify, stage_name::importing);
    const auto& gpus = decided.question.driver.gpus;
    if (report.verify.result() == Report::Result::failed) {
        report.verdict = "the packages are installed, but the check above failed.";
        return;
    }
    if (imported == nullptr) {
        report.verdict = "the packages are installed, but cudaenv cannot try them on a GPU.";
        return;
    }
    report.verdict = report.verify.result() == Report::Result::verified && !gpus.empty()
                         ? fmt::format("{} multiplied and convolved on {}.", imported->detail, gpus.front().title())
                         : fmt::format("{} was imported. Nothing ran on a GPU, since {}.", imported->detail,
                                       for_another_machine ? "the plan is for another machine" : "none was found");
    report.is_ready =
        std::ranges::none_of(plan.steps, [](const Step& step) { return step.is_yours && !step.may_be_done; });
    if (!report.is_ready) report.verdict += " The steps below are left for you.";
}

}  // namespace

void show_steps(const ProjectPlan& plan, const Reporter& reporter) {
    std::vector<Strings> rows;
    for (const auto& step : plan.steps) {
        rows.push_back({"  " + (step.is_yours ? "Left for you: " + as_typed(step.words) : step.title),
                        step.file.empty() ? "" : fmt::format("{}, line {}", step.file, step.line)});
    }
    reporter.show_table(rows);
}

void sum_up_steps(const ProjectPlan& plan, const Reporter& reporter) {
    Strings titles;
    for (const auto& step : own_steps(plan)) add_once(titles, step.title);
    if (!titles.empty()) reporter.say("Steps: " + join(titles, "; "));
}

void write_stand_ins(const ProjectPlan& plan) {
    if (!plan.files.empty()) make_private_folder(plan.work_folder);
    for (const auto& [path, text] : plan.files) {
        make_folders(path.parent_path());
        if (read_file(path) != text) replace_file(path, text, Durability::cached);
    }
}

EnvironmentReport make_environment(const Context& context, const ProjectDecision& decided, const Request& request,
                                   ProjectPlan& plan, bool for_another_machine, SyncLog& log,
                                   const Reporter& reporter) {
    constexpr std::chrono::minutes patient_limit{10};
    StepRunner runner(context, decided.project.folder, log, reporter);
    const auto getting_uv = std::ranges::find(plan.steps, Step::Makes::uv, &Step::makes);
    const bool got_uv = getting_uv != plan.steps.end();
    if (got_uv) runner.run(*getting_uv, plan.selection, "[1/1]");
    if (got_uv || !plan.asked_index) {
        const Strings told = plan.notes;
        const auto status = reporter.start_status("Asking your index");
        plan = steps_for(context, decided, patient_limit);
        for (const auto& note : plan.notes) {
            if (!holds(told, note)) reporter.say("note: " + note);
        }
        if (plan.obstacle) throw Error(*plan.obstacle, exit_status::failed);
    }
    write_stand_ins(plan);
    run_steps(runner, decided.decision, plan);

    EnvironmentState& state = *plan.environment;
    FrameworkOptions options{.environment = state.folder,
                             .compile_only = for_another_machine,
                             .explain = [&](std::string_view output) { return causes_in(context, output); },
                             .why_compile_only = "the plan is for another machine",
                             .frameworks = Strings(),
                             .imports = imports_to_try(decided.project, plan.local_packages, state.folder)};
    options.relies_on_link = decided.question.environment_is_project && is_linked(environment_at(state.folder));
    for (const auto& package : decided.decision.needs.packages) add_once(*options.frameworks, package.framework);
    // The project's own line has installed a build that cudaenv cannot name.
    for (const auto& row :
         options.frameworks->empty() ? context.knowledge().rows("frameworks", "framework") : std::vector<Value>())
        options.frameworks->push_back(row.text("name"));
    EnvironmentReport report{require_environment(state.folder)};
    Strings statements;
    for (const auto& imported : options.imports) statements.push_back(imported.statement);
    const std::string imports_mark = quick_hash(join(statements, "\n"));
    if (state.record.working_imports == imports_mark) options.imports.clear();
    const auto status = reporter.start_status("Checking the environment");
    report.verify = verify_frameworks(context, request, options);
    state.record.working_imports = report.verify.result() == Report::Result::failed ? "" : imports_mark;
    state.save();
    judge_readiness(decided, plan, for_another_machine, report);
    return report;
}

}  // namespace cudaenv
