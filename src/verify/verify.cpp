#include "verify/verify.hpp"

#include "verify/stages.hpp"

namespace cudaenv {
namespace {

void skip_the_rest(Report& report, const std::string& reason) {
    using namespace stage_name;
    for (const char* name : {toolkit, driver, host_compiler, compile, load, run, convolution}) {
        if (std::ranges::find(report.stages, name, &Stage::name) == report.stages.end()) report.skip(name, reason);
    }
}

std::optional<Activation> check_toolkit(const Context& context, const Request& request, Report& report) {
    try {
        const Selection selection = resolve(context.catalog(), request);
        if (!selection.toolkit) {
            throw Error("no toolkit is selected",
                        {"name one, as in `cudaenv verify latest`, or run `cudaenv verify --all`"});
        }
        report.toolkit = selection.toolkit->name;
        if (selection.cudnn) report.cudnn = selection.cudnn->version.text();
        Activation activation = activate(context, request);
        report.pass(stage_name::toolkit, fmt::format("{} in {}", selection.title(), selection.toolkit->root));
        return activation;
    } catch (const Error& error) {
        throw_if_interrupted();
        report.fail(stage_name::toolkit, error.what(), join(error.details(), "; "));
        return std::nullopt;
    }
}

// Returns why the remaining stages are skipped.
std::string run_stages(const Subject& subject, VerifyDepth depth, Report& report) {
    Hardware hardware{{}, "--compile-only was given"};
    if (depth == VerifyDepth::run) {
        hardware = check_driver(subject, report);
    } else {
        report.skip(stage_name::driver, hardware.why_none);
    }
    const auto build = build_kernel(subject, hardware, report);
    if (!build) return "no kernel was built";
    if (!check_loading(subject, *build, report)) return "the selected libraries do not load";
    if (hardware.gpus.empty()) return hardware.why_none;
    if (!run_kernel(subject, hardware, *build, report)) return "the kernel failed";
    if (subject.has_cudnn()) run_convolution(subject, hardware, report);
    return "no cuDNN is selected";
}

}  // namespace

Report verify(const Context& context, Request request, VerifyDepth depth) {
    const bool turned_off = request.choice.library_path == LibraryPath::off;
    request.choice.library_path = LibraryPath::on;
    Report report;
    auto activation = check_toolkit(context, request, report);
    if (!activation) {
        skip_the_rest(report, "there is no toolkit to check");
        return report;
    }
    if (turned_off) {
        report.warnings.push_back(
            {"this check put the selected libraries on the loader's path; with library-path=off "
             "your programs may load others"});
    }
    const Subject subject(context, std::move(*activation));
    if (report.cudnn.empty()) report.cudnn = subject.cudnn().version().text();
    skip_the_rest(report, run_stages(subject, depth, report));
    return report;
}

}  // namespace cudaenv
