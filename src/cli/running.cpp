#include "cli/running.hpp"

#include "cli/output.hpp"
#include "knowledge/libraries.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

struct MatrixRow {
    Selection selection;
    int status = 0;
    std::chrono::milliseconds time{};
    std::string output;  // kept only for --json
};

std::vector<Spec> specs_to_try(const Context& context, const std::string& typed) {
    std::vector<Spec> specs;
    if (!same_ignoring_case(typed, "all")) {
        for (const auto& word : split(typed, ',')) specs.push_back(Spec::parse(word));
        return specs;
    }
    auto toolkits = context.catalog().toolkits;
    if (toolkits.empty()) throw Error("no CUDA toolkit is registered", {by_running("cudaenv scan")});
    std::ranges::stable_sort(toolkits, {}, &Toolkit::version);
    for (const auto& toolkit : toolkits) add_once(specs, Spec::parse(toolkit.name));
    return specs;
}

void run_row(const Context& context, const Arguments& arguments, MatrixRow& row) {
    const auto start = std::chrono::steady_clock::now();
    try {
        Strings command;
        // Each run needs mounts of its own.
        if (arguments.has("--as-usr-local-cuda"))
            command = {context.surroundings().program.string(), "exec", "--as-usr-local-cuda", "--"};
        append(command, arguments.command);
        const Launch launch = launch_under(context, activate(context, row.selection.request), command);
        if (arguments.has("--json")) {
            constexpr std::chrono::hours as_good_as_no_limit{24 * 30};
            const Finished finished = run_captured(launch, as_good_as_no_limit);
            row.status = finished.status;
            row.output = finished.output;
        } else {
            row.status = run_attached(launch);
        }
    } catch (const Error& error) {
        throw_if_interrupted();
        write_to(Stream::messages, row.output = describe_problem(error.problem()));
        row.status = error.status();
    }
    throw_if_interrupted();
    row.time = std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
}

void print_matrix(const std::vector<MatrixRow>& rows, bool as_json) {
    std::vector<Strings> table{{"CUDA", "cuDNN", "Result", "Time"}};
    Value results = Value::list();
    for (const auto& [selection, status, time, output] : rows) {
        const Version cudnn = selection.versions().get(cudnn_name);
        table.push_back({selection.toolkit ? selection.toolkit->name : "system", cudnn.empty() ? "-" : cudnn.text(),
                         status == 0 ? "passed" : fmt::format("failed with {}", status),
                         fmt::format("{}.{} s", time.count() / 1000, time.count() % 1000 / 100)});
        results.add(json_of(selection).with({{"status", std::int64_t{status}},
                                             {"milliseconds", static_cast<std::int64_t>(time.count())},
                                             {"output", output},
                                             {"output_cut", output.size() >= most_captured_output}}));
    }
    if (as_json) return print_json(Value::object({{"results", results}}));
    tell("");
    print_table(table);
}

// Only the toolkit varies. A library stays at its version wherever that has a build for the toolkit.
Choice choice_for_row(const Context& context, Choice choice, const Spec& spec, const Overrides& overrides) {
    choice.toolkit = spec;
    const auto toolkits = matching_toolkits(context.catalog(), spec);
    if (spec.kind == Spec::Kind::system || toolkits.empty()) return overrides.applied_to({spec});
    for (const auto& [name, version] : choice.versions()) {
        const auto is_wanted = [&wanted = version](const Companion* build) {
            return build->version.starts_with(wanted);
        };
        if (std::ranges::any_of(fitting_builds(context.catalog(), name, toolkits.front()->version), is_wanted))
            continue;
        choice.with.erase(name);
        if (!overrides.applied_to({spec}).with.contains(name))
            tell(fmt::format("note: {} {} has no build for CUDA {}, so that run goes without it", name, version,
                             spec.text));
    }
    return overrides.applied_to(choice);
}

}  // namespace

Launch launch_under(const Context& context, const Activation& activation, const Strings& command) {
    const Variables variables = activation.pinned_in(context.variables());
    const std::string& name = command.front();
    // Not left to the shim, which a read-only store may lack.
    if (activation.selection.toolkit && is_cuda_tool(context.knowledge(), name) && !activation.tool(name)) {
        if (holds(context.knowledge().texts("layouts", "tools", "always"), name))
            throw missing_tool(activation.selection, name);
    }
    const auto program = find_program(name, variables);
    if (program) return {*program, {command.begin() + 1, command.end()}, variables};
    if (Path(name).has_parent_path() && is_present(name)) {
        throw Error(fmt::format("{} cannot be run", name), {by_hand("check that it is a program, and chmod +x it")})
            .exiting(exit_status::not_executable);
    }
    throw Error(fmt::format("there is no program named {}", name)).exiting(exit_status::no_such_tool);
}

int run_under_each(const Context& context, const Arguments& arguments) {
    if (arguments.has("SPEC")) throw usage_error("--each takes the place of a SPEC", "write --each 12.4,12.9");
    // A slip in the last version should not show only after the first long build.
    std::vector<MatrixRow> rows;
    const Overrides overrides = read_overrides(context, arguments);
    const Choice standing = find_request(context).choice;
    for (const auto& spec : specs_to_try(context, arguments.get("--each")))
        rows.push_back(
            {resolve(context.catalog(), {choice_for_row(context, standing, spec, overrides), Origin::argument})});
    for (auto& row : rows) {
        tell("== " + row.selection.title());
        run_row(context, arguments, row);
    }
    print_matrix(rows, arguments.has("--json"));
    return std::ranges::all_of(rows, [](const MatrixRow& row) { return row.status == 0; }) ? exit_status::done
                                                                                           : exit_status::failed;
}

}  // namespace cudaenv
