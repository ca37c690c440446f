#include "verify/verify.hpp"

#include "core/applied.hpp"
#include "discover/recognise.hpp"
#include "knowledge/hardware.hpp"
#include "machine/fit.hpp"
#include "select/effect.hpp"
#include "verify/cmake_caches.hpp"
#include "verify/subject.hpp"

namespace cudaenv {
namespace {

void skip_the_rest(Report& report, const std::string& reason) {
    using namespace stage_name;
    for (const char* name : {toolkit, driver, host_compiler, compile, load, run, convolution, cublas, libraries}) {
        if (std::ranges::find(report.stages, name, &Stage::name) == report.stages.end()) report.skip(name, reason);
    }
}

std::optional<Activation> check_toolkit(const Context& context, const Request& request, Report& report) {
    try {
        const Selection selection = resolve(context.catalog(), request);
        if (!selection.toolkit) {
            throw Error("no toolkit is selected",
                        {by_hand("name one, as in `cudaenv verify latest`, or run `cudaenv verify --all`")});
        }
        report.toolkit = selection.toolkit->name;
        report.companions = selection.versions();
        Activation activation = activate(context, request);
        const Strings lacks = missing_parts(
            read_layout(selection.toolkit->root, context.knowledge()).value_or(Layout()), context.knowledge());
        report.pass(stage_name::toolkit, fmt::format("{} in {}{}", selection.title(), selection.toolkit->root,
                                                     lacks.empty() ? "" : "; it lacks " + join(lacks, ", ")));
        return activation;
    } catch (const Error& error) {
        throw_if_interrupted();
        report.fail(stage_name::toolkit, error.problem());
        return std::nullopt;
    }
}

// The check runs as under `exec`, with the libraries on the loader's path. The user's own builds may not.
void warn_of_differences(const Context& context, const Activation& as_asked, bool this_shell, Report& report) {
    if (!as_asked.library_path) {
        report.warnings.push_back(
            {"this check put the selected libraries on the loader's path; with library-path=off "
             "your programs may load others"});
    }
    for (const auto& problem : find_overwritten_files(context, as_asked.selection))
        report.warnings.push_back(problem.as(stage_name::toolkit, Severity::warning));
    if (!this_shell) return;
    const OwnFiles own = own_files(context, as_asked);
    for (const auto& problem : find_stale_cmake_caches(context, *as_asked.selection.toolkit, own, &as_asked))
        report.warnings.push_back(problem.as(stage_name::toolkit, Severity::warning));
    const bool applied = is_applied(as_asked.plan, context.variables());
    Strings lines;
    for (const auto& mismatch : find_mismatches(context, as_asked)) {
        if (applied || !mismatch.instead.empty()) lines.push_back(mismatch.description);
    }
    if (lines.empty()) return;
    report.warnings.push_back(finding(stage_name::toolkit, Severity::warning,
                                      "builds in this shell do not get what was checked: " + join(lines, ", "),
                                      how_to_take_effect(applied)));
}

// Returns why the remaining stages are skipped.
std::string run_stages(const Subject& subject, const VerifyOptions& options, Report& report) {
    Hardware hardware{{}, "--compile-only was given"};
    if (options.compile_only) {
        report.skip(stage_name::driver, hardware.why_none);
    } else {
        hardware = check_driver(subject, report);
    }
    const auto build = build_kernel(subject, hardware, options.nvrtc_only, report);
    if (!build) return "no kernel was built";
    if (!check_loading(subject, *build, report)) return "the selected libraries do not load";
    if (hardware.gpus.empty()) {
        for (const char* name : {stage_name::run, stage_name::convolution}) report.skip(name, hardware.why_none);
    } else if (!run_kernel(subject, hardware, *build, report)) {
        return "the kernel failed";
    } else if (subject.has_cudnn()) {
        run_convolution(subject, hardware, report);
    } else {
        report.skip(stage_name::convolution, "no cuDNN is selected");
    }
    const auto cublas = load_cublas(subject, report);
    if (cublas && !hardware.gpus.empty()) run_cublas(subject, hardware, report);
    return cublas.value_or("") + " loads, but no GPU has run it";
}

void turn_warnings_into_failures(Report& report) {
    std::erase_if(report.warnings, [&](const Problem& warning) {
        const auto stage = std::ranges::find(report.stages, warning.code, &Stage::name);
        if (stage == report.stages.end() || stage->status == Stage::Status::failed) return false;
        *stage = {
            .name = stage->name, .status = Stage::Status::failed, .detail = warning.cause, .fixes = warning.fixes};
        return true;
    });
}

}  // namespace

std::string to_text(Stage::Status status) {
    if (status == Stage::Status::passed) return "passed";
    return status == Stage::Status::skipped ? "skipped" : "failed";
}

std::string to_text(Report::Result result) {
    if (result == Report::Result::verified) return "verified";
    return result == Report::Result::not_run ? "not-run" : "failed";
}

void Report::pass(std::string stage, std::string detail) {
    stages.push_back({std::move(stage), Stage::Status::passed, std::move(detail)});
}

void Report::skip(std::string stage, std::string reason, Fixes fixes) {
    stages.push_back({std::move(stage), Stage::Status::skipped, std::move(reason), std::move(fixes)});
}

void Report::fail(std::string stage, const Problem& problem, Strings log) {
    stages.push_back({.name = std::move(stage),
                      .status = Stage::Status::failed,
                      .detail = problem.summary(),
                      .fixes = problem.fixes,
                      .log = std::move(log)});
}

const Stage& Report::decisive_stage() const {
    auto found = std::ranges::find(stages, Stage::Status::failed, &Stage::status);
    if (found == stages.end()) found = std::ranges::find(stages, stage_name::run, &Stage::name);
    return stages.at(static_cast<std::size_t>(found - stages.begin()));
}

Report::Result Report::result() const {
    const auto status = decisive_stage().status;
    if (status == Stage::Status::failed) return Result::failed;
    return status == Stage::Status::passed ? Result::verified : Result::not_run;
}

Hardware check_driver(const Subject& subject, Report& report) {
    const Driver driver = query_driver(subject.context(), subject.variables());
    if (driver.state == Driver::State::absent) {
        report.skip(stage_name::driver, driver.problem.cause, driver.problem.fixes);
        return {{}, "there is no NVIDIA driver"};
    }
    if (driver.state == Driver::State::broken) {
        report.fail(stage_name::driver, driver.problem);
        return {{}, "the driver does not work"};
    }
    const Version cuda = subject.toolkit().version.first(2);
    if (const auto misfit = driver_misfit(subject.knowledge(), driver, cuda)) {
        report.fail(stage_name::driver, *misfit);
        return {{}, "the driver is too old"};
    }
    const DriverFit fit = fit_of_driver(subject.knowledge(), driver, cuda);
    std::string detail = fmt::format("{} supports CUDA up to {}", driver.title(), driver.ceiling);
    if (fit == DriverFit::minor_version) {
        detail += fmt::format(", and runs {} by minor-version compatibility (machine code, not PTX)", cuda);
    }
    report.pass(stage_name::driver, detail);
    return {driver.gpus, fmt::format("{}: {}", driver.problem.cause, describe_fixes(driver.problem.fixes)),
            fit == DriverFit::full};
}

Report verify(const Context& context, Request request, const VerifyOptions& options) {
    Report report;
    const auto as_asked = check_toolkit(context, request, report);
    if (!as_asked) {
        skip_the_rest(report, "there is no toolkit to check");
        return report;
    }
    warn_of_differences(context, *as_asked, options.this_shell, report);
    request.choice.library_path = LibraryPath::on;
    const Subject subject(context, activate(context, request));
    report.companions.emplace(cudnn_name, subject.cudnn().version());
    skip_the_rest(report, run_stages(subject, options, report));
    report.stages.pop_back();  // the libraries load whether or not a kernel could be built
    check_libraries(subject, report);
    if (options.strict) turn_warnings_into_failures(report);
    return report;
}

}  // namespace cudaenv
