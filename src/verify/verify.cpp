#include "verify/verify.hpp"

#include "core/applied.hpp"
#include "discover/recognise.hpp"
#include "machine/fit.hpp"
#include "platform/files.hpp"
#include "verify/compiling_project.hpp"
#include "verify/subject.hpp"

namespace cudaenv {
namespace {

void skip_the_rest(Report& report, const std::string& reason) {
    using namespace stage_name;
    for (const char* name : {driver, host_compiler, compile, load, run, convolution, cublas}) {
        if (std::ranges::find(report.stages, name, &Stage::name) == report.stages.end()) report.skip(name, reason);
    }
}

Activation check_toolkit(const Context& context, const Request& request, Report& report) {
    const Selection selection = resolve(context.catalog(), request);
    if (!selection.toolkit) {
        throw Error("no toolkit is selected",
                    {by_hand("name one, as in `cudaenv verify latest`, or run `cudaenv verify --all`")});
    }
    report.toolkit = selection.toolkit->name;
    report.companions = selection.versions();
    Activation activation = activate(context, request);
    const Strings lacks = missing_parts(read_layout(selection.toolkit->root, context.knowledge()).value_or(Layout()),
                                        context.knowledge());
    report.pass(stage_name::toolkit, fmt::format("{} in {}{}", selection.title(), selection.toolkit->root,
                                                 lacks.empty() ? "" : "; it lacks " + join(lacks, ", ")));
    return activation;
}

// The check runs as under `exec`, with the libraries on the loader's path. The user's own builds may not.
void warn_of_differences(const Context& context, const Activation& as_asked, const VerifyOptions& options,
                         Report& report) {
    if (!as_asked.library_path && !options.is_for_project) {
        report.warnings.push_back(
            {"this check put the selected libraries on the loader's path; with library-path=off "
             "your programs may load others"});
    }
    for (const auto& problem : find_overwritten_files(context, as_asked.selection))
        report.warn(stage_name::toolkit, problem);
    if (!options.this_shell) return;
    const OwnFiles own = own_files(context, as_asked);
    for (const auto& problem : find_stale_cmake_caches(context, *as_asked.selection.toolkit, own, &as_asked))
        report.warn(stage_name::toolkit, problem);
    const bool applied = is_applied(as_asked.plan, context.variables());
    Strings lines;
    for (const auto& mismatch : find_mismatches(context, as_asked)) {
        if (applied || !mismatch.instead.empty()) lines.push_back(mismatch.description);
    }
    if (lines.empty()) return;
    report.warn(stage_name::toolkit, {"builds in this shell do not get what was checked: " + join(lines, ", "),
                                      how_to_take_effect(context, applied)});
}

void check_driver(Subject& subject, Report& report) {
    const Driver driver = query_driver(subject.context, subject.variables);
    if (driver.state == Driver::State::absent) {
        subject.why_no_gpu = "there is no NVIDIA driver";
        return report.skip(stage_name::driver, driver.problem.cause, driver.problem.fixes);
    }
    if (driver.state == Driver::State::broken) {
        subject.why_no_gpu = "the driver does not work";
        return report.fail(stage_name::driver, driver.problem);
    }
    if (const auto misfit = driver_misfit(subject.knowledge, driver, subject.cuda)) {
        subject.why_no_gpu = "the driver is too old";
        return report.fail(stage_name::driver, *misfit);
    }
    subject.gpus = driver.gpus;
    subject.why_no_gpu = fmt::format("{}: {}", driver.problem.cause, describe_fixes(driver.problem.fixes));
    subject.takes_ptx = fit_of_driver(subject.knowledge, driver, subject.cuda) == DriverFit::full;
    std::string detail = fmt::format("{} supports CUDA up to {}", driver.title(), driver.ceiling);
    if (!subject.takes_ptx)
        detail += fmt::format(", and runs {} by minor-version compatibility (machine code, not PTX)", subject.cuda);
    report.pass(stage_name::driver, detail);
}

void run_stages(Subject& subject, const VerifyOptions& options, Report& report) {
    options.compile_only ? report.skip(stage_name::driver, subject.why_no_gpu) : check_driver(subject, report);
    const auto build = build_kernel(subject, options, report);
    if (!build) return skip_the_rest(report, "no kernel was built");
    if (!report.attempt(stage_name::load, [&] { check_loading(subject, *build, report); }))
        return skip_the_rest(report, "the selected libraries do not load");
    if (subject.gpus.empty()) {
        for (const char* name : {stage_name::run, stage_name::convolution}) report.skip(name, subject.why_no_gpu);
    } else if (!run_kernel(subject, *build, report)) {
        return skip_the_rest(report, "the kernel failed");
    } else if (subject.has_cudnn()) {
        run_convolution(subject, report);
    } else {
        report.skip(stage_name::convolution, "no cuDNN is selected");
    }
    check_cublas(subject, report);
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

// A project that compiles nothing need not hear of compilers.
void drop_what_no_build_meets(const Context& context, const Request& request, const VerifyOptions& options,
                              Report& report) {
    const auto is_about_builds = [](const Problem& warning) {
        return warning.code == stage_name::host_compiler || warning.code == stage_name::compile;
    };
    if (std::ranges::none_of(report.warnings, is_about_builds)) return;
    if (options.is_for_project ||
        (request.origin == Origin::project && !project_compiles(context, request).value_or(true)))
        std::erase_if(report.warnings, is_about_builds);
}

CompanionFiles cudnn_of(const Selection& selection, const Layout& layout) {
    if (const Companion* cudnn = selection.find(cudnn_name)) return find_cudnn_files(folders_of(*cudnn));
    return selection.request.choice.with.get(cudnn_name).none ? CompanionFiles()
                                                              : find_cudnn_files(layout.companion_folders);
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
    stages.push_back({std::move(stage), Stage::Status::failed, problem.summary(), problem.fixes, std::move(log)});
}

bool Report::attempt(const char* stage, const std::function<void()>& check) {
    try {
        check();
        return true;
    } catch (const Error& error) {
        throw_if_interrupted();
        fail(stage, error.problem());
        return false;
    }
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

Report verify(const Context& context, Request request, const VerifyOptions& options) {
    Report report;
    Activation as_asked;
    if (!report.attempt(stage_name::toolkit, [&] { as_asked = check_toolkit(context, request, report); })) {
        skip_the_rest(report, "there is no toolkit to check");
        report.skip(stage_name::libraries, "there is no toolkit to check");
        return report;
    }
    warn_of_differences(context, as_asked, options, report);
    request.choice.library_path = LibraryPath::on;
    Subject subject(context, activate(context, request));
    report.companions.emplace(cudnn_name, subject.cudnn.version());
    run_stages(subject, options, report);
    check_libraries(subject, report);  // they load whether or not a kernel could be built
    options.strict ? turn_warnings_into_failures(report) : drop_what_no_build_meets(context, request, options, report);
    return report;
}

Subject::Subject(const Context& around, Activation selected)
    : context(around),
      activation(std::move(selected)),
      layout(examine_toolkit(toolkit, knowledge).layout),
      cudnn(cudnn_of(activation.selection, layout)) {}

std::optional<Path> Subject::library(const std::string& name) const {
    const std::string pattern = this_system.library_file(name, fmt::format("{}*", cuda[0]));
    for (const auto& folder : layout.libraries) {
        Paths files = find_paths(folder.path, pattern);
        std::erase_if(files, [](const Path& file) { return !is_file(file); });
        // The shortest is the soname: libcudart.so.12 beside libcudart.so.12.4.127.
        if (!files.empty()) return std::ranges::min(files, {}, [](const Path& file) { return file.size(); });
    }
    return std::nullopt;
}

Finished Subject::run(const Path& program, const Strings& arguments, std::chrono::seconds usual_limit) const {
    const auto limit = time_limit(variables, usual_limit);
    Finished finished;
    try {
        finished = run_captured({program, arguments, variables}, limit, scratch.path());
    } catch (const Error& error) {
        finished = {Finished::How::exited, exit_status::not_executable, error.what()};
    }
    throw_if_interrupted();
    return finished;
}

std::string describe_failure(const Finished& finished) {
    if (finished.how == Finished::How::timed_out) return "it gave no answer in time";
    if (finished.how == Finished::How::crashed) return fmt::format("it crashed with status {}", finished.status);
    const Strings lines = split_lines(trim(finished.output));
    const auto error = std::ranges::find_if(lines, [](const std::string& line) { return contains(line, "error"); });
    if (error != lines.end()) return std::string(trim(*error));
    return lines.empty() || lines.back().empty() ? fmt::format("it ended with status {}", finished.status)
                                                 : lines.back();
}

}  // namespace cudaenv
