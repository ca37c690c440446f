#include "cli/command.hpp"
#include "cli/output.hpp"
#include "discover/conda_places.hpp"
#include "workflows/run.hpp"
#include "workflows/step_runner.hpp"

namespace cudaenv {
namespace {

void print_summary(const std::vector<Report>& reports) {
    const auto or_dash = [](const std::string& text) { return text.empty() ? "-" : text; };
    std::vector<Strings> rows{{"TOOLKIT", "CUDNN", "COMPILED WITH", "RESULT", "DETAIL"}};
    for (const auto& report : reports) {
        rows.push_back({report.toolkit, or_dash(report.companions.get(cudnn_name).text()),
                        or_dash(report.compiled_with), to_text(report.result()), report.decisive_stage().detail});
    }
    print_table(rows);
    for (const auto& report : reports) {
        const std::string fix = describe_fixes(report.decisive_stage().fixes);
        if (!fix.empty()) print_line(fmt::format("to fix {}: {}", report.toolkit, fix));
    }
}

std::vector<Report> verify_all(const Context& context, const Arguments& arguments, const VerifyOptions& options) {
    if (arguments.has("SPEC")) throw usage_error("--all takes no SPEC", "give one or the other");
    Overrides overrides = read_overrides(context, arguments);
    std::vector<Report> reports;
    for (const auto& toolkit : every_toolkit(context)) {
        overrides.toolkit = Spec{Spec::Kind::name, toolkit.name};
        reports.push_back(verify(context, find_request(context, overrides), options));
        reports.back().toolkit = toolkit.name;
    }
    return reports;
}

int status_of(const std::vector<Report>& reports, const VerifyOptions& options) {
    const auto any = [&](Report::Result result) { return std::ranges::count(reports, result, &Report::result) > 0; };
    if (any(Report::Result::failed)) return exit_status::failed;
    return !options.compile_only && any(Report::Result::not_run) ? exit_status::not_run : exit_status::done;
}

Report verify_for(const Context& context, const Arguments& arguments) {
    refuse_options(arguments, {"--all", "--nvrtc", "--strict"}, "--for");
    return verify_frameworks(context, read_request(context, arguments),
                             {environment_meant(context.surroundings(), context.knowledge(), arguments.get("--for")),
                              arguments.has("--build"), arguments.has("--compile-only"),
                              [&](std::string_view log) { return causes_in(context, log); }});
}

int run_verify(Context& context, const Arguments& arguments) {
    const bool all = arguments.has("--all");
    const VerifyOptions options{
        .compile_only = arguments.has("--compile-only"),
        .strict = arguments.has("--strict"),
        .nvrtc_only = arguments.has("--nvrtc"),
        .this_shell = !all && !arguments.has("SPEC") && read_overrides(context, arguments).settings.empty()};
    if (options.strict && options.nvrtc_only) throw usage_error("--strict needs nvcc", "leave out --nvrtc");
    if (arguments.has("--build") && !arguments.has("--for"))
        throw usage_error("--build goes with --for", "name a Python environment with --for");
    const auto reports = arguments.has("--for") ? std::vector{verify_for(context, arguments)}
                         : all                  ? verify_all(context, arguments, options)
                               : std::vector{verify(context, read_request(context, arguments), options)};
    if (arguments.has("--json")) {
        Value documents = Value::list();
        for (const auto& report : reports) documents.add(json_of_report(report));
        print_json(all ? documents : documents.items().front());
    } else if (all) {
        print_summary(reports);
    } else {
        print_report(context.variables(), reports.front());
    }
    for (const auto& report : reports) {
        for (const auto& warning : report.warnings) warn(warning.led_by("CUDA " + report.toolkit));
    }
    return status_of(reports, options);
}

}  // namespace

Command verify_command() {
    return {"verify",
            Group::checking,
            "prove that the selection works, with a kernel on each GPU",
            "cudaenv verify 12.4",
            selection_options(
                {{"--all", "", "verify every registered toolkit"},
                 {"--for", "ENV", "verify through the framework in this Python environment", Option::Offer::folders},
                 {"--build", "", "with --for: also compile and import a tiny extension"},
                 {"--compile-only", "", "build and load, but leave the driver and the GPUs out"},
                 {"--strict", "", "also fail whenever your own builds would fail, or get another CUDA"},
                 {"--nvrtc", "", "compile with NVRTC, even where there is an nvcc"},
                 json_option()}),
            run_verify};
}

}  // namespace cudaenv
