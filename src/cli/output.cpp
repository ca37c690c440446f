#include "cli/output.hpp"

#include "discover/recognise.hpp"
#include "platform/progress.hpp"
#include "platform/terminal.hpp"
#include "util/encoding.hpp"
#include "util/secrets.hpp"
#include "workflows/usage.hpp"

namespace cudaenv {
namespace {

Value masked(const Value& value) {
    if (value.kind() == Value::Kind::text) return without_secrets(value.as_text());
    if (value.items().empty()) return value;
    Value copy = value.kind() == Value::Kind::list ? Value::list() : Value::object();
    for (std::size_t at = 0; at < value.items().size(); ++at) {
        Value item = masked(value.items()[at]);
        value.kind() == Value::Kind::list ? copy.add(std::move(item)) : copy.set(value.keys()[at], std::move(item));
    }
    return copy;
}

void print_stage(const Variables& variables, const Stage& stage) {
    constexpr std::array tones{Tone::good, Tone::doubtful, Tone::bad};
    print_marked(variables, tones.at(static_cast<std::size_t>(stage.status)),
                 fmt::format("{:9}", to_text(stage.status)), fmt::format("{:15}{}", stage.name, stage.detail));
    for (const auto& line : stage.log) print_line(fmt::format("{:24}| {}", "", line));
    if (!stage.fixes.empty()) print_line(fmt::format("{:24}to fix it: {}", "", describe_fixes(stage.fixes)));
}

bool ask_on_terminal(const std::string& question) {
    if (!is_terminal(Stream::input) || !is_terminal(Stream::messages)) return false;
    show_in_place({});
    write_to(Stream::messages, question + " [y/N] ");
    const std::string answer = lower(trim(read_input()));
    throw_if_interrupted();
    return answer == "y" || answer == "yes";
}

}  // namespace

Reporter terminal_reporter(bool as_json, bool is_verbose) {
    const auto detail = [is_verbose](std::string_view line) {
        if (is_verbose) tell(line);
    };
    return {.say = tell,
            .warn = [](const Problem& problem) { warn(problem); },
            .fail = print_error,
            .show_table = as_json ? [](const std::vector<Strings>&) {} : print_table,
            .confirm = ask_on_terminal,
            .start_bar = start_progress,
            .start_status =
                [detail](const std::string& label) {
                    detail(label);
                    return start_status(label, detail);
                },
            .detail = detail,
            .can_ask = is_terminal(Stream::input) && is_terminal(Stream::messages),
            .shows_progress = is_terminal(Stream::messages),
            .is_verbose = is_verbose};
}

void print_json(const Value& document) {
    print_raw(to_json(masked(document)) + "\n");
}

void print_table(const std::vector<Strings>& rows) {
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], display_width(row[at]));
    }
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t at = 0; at < row.size(); ++at) {
            line.append(row[at]).append(widths[at] - display_width(row[at]) + 2, ' ');
        }
        print_line(line.substr(0, line.find_last_not_of(' ') + 1));
    }
}

void print_marked(const Variables& variables, Tone tone, std::string_view mark, std::string_view rest) {
    constexpr std::array colours{"32", "33", "31"};
    const bool coloured =
        is_terminal(Stream::output) && variables.get("NO_COLOR").empty() && variables.get("TERM") != "dumb";
    const std::string word = printable(mark);
    print_raw(coloured ? fmt::format("\x1b[{}m{}\x1b[0m", colours.at(static_cast<std::size_t>(tone)), word) : word);
    print_line(rest);
}

Value json_of(const Toolkit& toolkit) {
    return Value::object({{"name", toolkit.name},
                          {"version", toolkit.version.text()},
                          {"root", toolkit.root.string()},
                          {"compiler", toolkit.compiler},
                          {"layout", toolkit.layout},
                          {"host_compiler", text_or_null(toolkit.host_compiler.string())},
                          {"site", toolkit.from_site}});
}

Value json_of(const Companion& build) {
    return Value::object({{"name", lower(build.name)},
                          {"version", build.version.text()},
                          {"cuda", build.cuda.text()},
                          {"root", build.root.string()},
                          {"site", build.from_site}});
}

Value json_of(const Selection& selection) {
    const Companion* cudnn = selection.find(cudnn_name);
    Versions with = selection.versions();
    with["gcc"] = selection.request.choice.gcc;
    with["msvc"] = selection.request.choice.msvc;
    return Value::object({{"toolkit", selection.toolkit ? json_of(*selection.toolkit) : Value()},
                          {"cudnn", cudnn != nullptr ? json_of(*cudnn) : Value()},
                          {"with", json_of(with)}});
}

Value json_of(const Versions& versions) {
    Value object = Value::object();
    for (const auto& [name, version] : versions) {
        if (!version.empty()) object.set(lower(name), version.text());
    }
    return object;
}

Value json_of_builds(const std::vector<Companion>& builds) {
    Value list = Value::list();
    for (const auto& build : builds) list.add(json_of(build));
    return list;
}

Value json_of(const Assignments& changes) {
    Value variables = Value::object();
    for (const auto& [name, value] : changes) variables.set(name, value ? Value(*value) : Value());
    return variables;
}

Value json_of_catalog(const Context& context) {
    constexpr std::array states{"ok", "missing", "changed"};
    const Usage usage(context);
    const auto with_projects = [&](const Value& entry, const auto& used) {
        return entry.with({{"projects", to_strings(projects_among(usage.users_of(used)))}});
    };
    Value toolkits = Value::list();
    for (const auto& toolkit : context.catalog().toolkits) {
        const ToolkitState state = examine_toolkit(toolkit, context.knowledge());
        Value entry = json_of(toolkit);
        entry.set("headers", state.found.headers);
        entry.set("math_libraries", state.found.math_libraries);
        entry.set("bytes", static_cast<std::int64_t>(bytes_of(state.layout, context.knowledge())));
        entry.set("state", states.at(static_cast<std::size_t>(state.health)));
        entry.set("pasted_cudnn", text_or_null(find_cudnn_files(state.layout.companion_folders).version().text()));
        toolkits.add(with_projects(entry, toolkit));
    }
    Value cudnn = Value::list();
    Value libraries = Value::list();
    for (const auto& build : context.catalog().companions) {
        libraries.add(with_projects(json_of(build), build));
        if (build.is(cudnn_name)) cudnn.add(libraries.items().back());
    }
    Value compilers = Value::list();
    for (const auto& gcc : stored_compilers(context.store()))
        compilers.add(
            with_projects(Value::object({{"version", gcc.version.text()}, {"root", gcc.folder.string()}}), gcc));
    return Value::object(
        {{"toolkits", toolkits}, {"cudnn", cudnn}, {"libraries", libraries}, {"compilers", compilers}});
}

constexpr std::array severity_names{"error", "warning", "note"};

void print_findings(const Variables& variables, const Problems& findings) {
    constexpr std::array tones{Tone::bad, Tone::doubtful, Tone::good};
    for (const auto& finding : findings) {
        const auto severity = static_cast<std::size_t>(finding.severity);
        print_marked(variables, tones.at(severity), severity_names.at(severity),
                     fmt::format(" [{}] {}", finding.code, finding.summary()));
        const char* label = "  fix: ";
        for (const auto& step : steps_of(finding.fixes)) print_line(std::exchange(label, "       ") + step);
    }
}

Value json_of(const Problems& findings) {
    Value listed = Value::list();
    for (const auto& finding : findings)
        listed.add(Value::object({{"code", finding.code},
                                  {"severity", severity_names.at(static_cast<std::size_t>(finding.severity))},
                                  {"cause", finding.summary()},
                                  {"fix", describe_fixes(finding.fixes)}}));
    return Value::object({{"findings", listed}});
}

Value json_of_report(const Report& report) {
    Value stages = Value::list();
    for (const auto& stage : report.stages) {
        stages.add(Value::object({{"name", stage.name},
                                  {"status", to_text(stage.status)},
                                  {"detail", stage.detail},
                                  {"fix", text_or_null(describe_fixes(stage.fixes))},
                                  {"log", stage.log}}));
    }
    Value warnings = Value::list();
    for (const auto& warning : report.warnings) {
        warnings.add(Value::object({{"detail", warning.cause}, {"fix", text_or_null(describe_fixes(warning.fixes))}}));
    }
    return Value::object({{"result", to_text(report.result())},
                          {"toolkit", text_or_null(report.toolkit)},
                          {"cudnn", text_or_null(report.companions.get(cudnn_name).text())},
                          {"with", json_of(report.companions)},
                          {"compiled_with", text_or_null(report.compiled_with)},
                          {"stages", stages},
                          {"warnings", warnings}});
}

void print_report(const Variables& variables, const Report& report) {
    for (const auto& stage : report.stages) print_stage(variables, stage);
    print_line("");
    print_verdict(variables, report);
}

void print_verdict(const Variables& variables, const Report& report) {
    switch (report.result()) {
        case Report::Result::verified:
            return print_marked(variables, Tone::good, "verified", ": the kernel ran, and its result was right");
        case Report::Result::not_run:
            return print_marked(variables, Tone::doubtful, "not run",
                                report.compiled_with.empty() ? ": it loads, but no GPU has run it"
                                                             : ": the kernel was built, but no GPU has run it");
        case Report::Result::failed:
            return print_marked(variables, Tone::bad, "failed", " at the " + report.decisive_stage().name + " stage");
    }
}

std::string describe_registration(const Context& context, const Registration& registration) {
    const Toolkit& toolkit = registration.toolkit;
    const std::string root = context.surroundings().shorten(toolkit.root);
    switch (registration.outcome) {
        case Registration::Outcome::added:
            return fmt::format("Registered CUDA {} at {}", toolkit.name, root);
        case Registration::Outcome::moved:
            return fmt::format("CUDA {} has moved from {} to {}", toolkit.name, registration.previous.root, root);
        case Registration::Outcome::changed:
            return fmt::format("CUDA {} at {} has been {} in place: it is {} now", registration.previous.version, root,
                               toolkit.version > registration.previous.version ? "upgraded" : "replaced",
                               toolkit.version);
        case Registration::Outcome::known:
            break;
    }
    return fmt::format("CUDA {} is registered at {}", toolkit.name, root);
}

Strings toolkit_notes(const Context& context, const Toolkit& toolkit) {
    const ToolkitState state = examine_toolkit(toolkit, context.knowledge());
    if (state.health != Health::ok) return {state.problem};
    Strings notes;
    if (!state.found.compiler) notes.emplace_back("runtime only: no nvcc");
    if (state.found.compiler && !state.found.headers) notes.emplace_back("no headers, so it cannot build");
    if (const Strings lacking = missing_math_libraries(state.layout, context.knowledge()); !lacking.empty())
        notes.push_back("no " + join(lacking, ", "));
    if (const Version pasted = find_cudnn_files(state.layout.companion_folders).version(); !pasted.empty()) {
        notes.push_back(fmt::format("cuDNN {} is {}", pasted,
                                    state.layout.kind == "nvidia" ? "pasted into it" : "installed with it"));
    }
    if (!toolkit.host_compiler.empty())
        notes.push_back("host compiler " + context.surroundings().shorten(toolkit.host_compiler));
    if (toolkit.from_site) notes.emplace_back("from the site");
    return notes;
}

void print_scan(const Context& context, const Scan& scan) {
    for (const auto& registration : scan.toolkits) {
        print_line(describe_registration(context, registration));
        for (const auto& note : toolkit_notes(context, registration.toolkit)) print_line("  " + note);
    }
    for (const auto& build : scan.new_companions)
        print_line(fmt::format("Registered {} at {}", build.title(), build.root));
    for (const auto& toolkit : context.catalog().toolkits) {
        if (read_layout(toolkit.root, context.knowledge())) continue;
        const Problem problem = examine_toolkit(toolkit, context.knowledge()).problem_of(toolkit);
        print_line(problem.cause);
        print_line("  to fix it: " + describe_fixes(problem.fixes));
    }
    if (context.catalog().toolkits.empty()) {
        print_line(
            "No CUDA toolkit was found. `cudaenv add DIR` registers one that lies elsewhere; `cudaenv install VERSION` "
            "gets one.");
    }
}

}  // namespace cudaenv
