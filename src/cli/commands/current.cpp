#include "cli/ceiling_note.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "core/applied.hpp"
#include "discover/layout.hpp"
#include "select/activation.hpp"
#include "select/effect.hpp"

namespace cudaenv {
namespace {

std::string reason(const Context& context, const Request& request) {
    if (request.origin == Origin::shell) return "this shell (CUDAENV_VERSION)";
    if (request.origin == Origin::argument) return "the command line";
    if (request.origin == Origin::system) return "nothing, so cudaenv changes nothing";
    const std::string file = context.surroundings().shorten(request.file);
    if (request.origin == Origin::environment) return file + ", which has its own toolkit, so cudaenv changes nothing";
    return request.origin == Origin::project ? file : fmt::format("the {} choice ({})", to_text(request.origin), file);
}

Strings row_without_cudnn(const Context& context, const Selection& selection) {
    const auto layout = read_layout(selection.toolkit->root, context.knowledge());
    const Version pasted = layout && !selection.request.choice.with.get(cudnn_name).none
                               ? find_cudnn_files(layout->companion_folders).version()
                               : Version();
    return {"cuDNN",
            pasted.empty() ? "none" : fmt::format("none selected; the {} inside the toolkit is visible", pasted)};
}

void add_effect_rows(const Context& context, const Activation& activation, std::vector<Strings>& rows) {
    const auto mismatches = find_mismatches(context, activation);
    if (mismatches.empty() && !lags_behind(context, activation)) return;
    const bool applied = is_applied(activation.plan, context.variables());
    const char* why = mismatches.empty() ? "no: this window still has an earlier selection"
                                         : "no: only `cudaenv exec` and the shims follow it here";
    rows.push_back({"in effect", applied ? "no: this shell's variables have been changed" : why});
    for (const auto& mismatch : mismatches) {
        if (applied || !mismatch.instead.empty()) rows.push_back({"", mismatch.description});
    }
    rows.push_back({"to fix it", describe_fixes(how_to_take_effect(context, applied))});
}

Value json_of_current(const Context& context, const Activation& activation) {
    const Selection& selection = activation.selection;
    Value others = Value::list();
    for (const auto& [name, why] : passed_over(selection.toolkit ? context.catalog() : Catalog(), selection))
        others.add(Value::object({{"name", name}, {"reason", why}}));
    Value displaced = Value::list();
    for (const auto& one : find_mismatches(context, activation)) {
        displaced.add(Value::object({{"variable", one.variable},
                                     {"instead", text_or_null(one.instead.string())},
                                     {"detail", one.description}}));
    }
    return json_of(selection).with({{"origin", to_text(selection.request.origin)},
                                    {"file", text_or_null(selection.request.file.string())},
                                    {"prefix", text_or_null(activation.locations.root.string())},
                                    {"library_path", activation.library_path},
                                    {"arch", selection.request.choice.architectures},
                                    {"passed_over", others},
                                    {"in_effect", displaced.items().empty() && !lags_behind(context, activation)},
                                    {"displaced", displaced}});
}

void print_for_people(const Context& context, const Activation& activation) {
    const Selection& selection = activation.selection;
    std::vector<Strings> rows{{"CUDA", "system"}};
    if (selection.toolkit) {
        std::string library_path = activation.library_path ? "on" : "off";
        if (!activation.environment_with_cuda.empty()) {
            library_path += fmt::format(", because {} carries its own CUDA libraries",
                                        context.surroundings().shorten(activation.environment_with_cuda));
        }
        rows = {{"CUDA", selection.toolkit->name + "  " + context.surroundings().shorten(selection.toolkit->root)}};
        if (!selection.companions.contains(cudnn_name)) rows.push_back(row_without_cudnn(context, selection));
        for (const auto& [name, build] : selection.companions)
            rows.push_back({name, build.version.text() + "  " + context.surroundings().shorten(build.root)});
        const Choice& choice = selection.request.choice;
        if (!selection.toolkit->host_compiler.empty())
            rows.push_back({"host compiler", context.surroundings().shorten(selection.toolkit->host_compiler)});
        if (!choice.architectures.empty()) rows.push_back({"architectures", join(choice.architectures, ", ")});
        rows.push_back({"library path", library_path});
    }
    rows.push_back({"chosen by", reason(context, selection.request)});
    const char* label = "passed over";
    for (const auto& [name, why] : passed_over(selection.toolkit ? context.catalog() : Catalog(), selection))
        rows.push_back({std::exchange(label, ""), fmt::format("{}, which {}", name, why)});
    add_effect_rows(context, activation, rows);
    print_table(rows);
}

// For a prompt, so it gives no message: the hook has done that.
int print_short(const Context& context) {
    std::string asked;
    try {
        const Request request = find_request(context);
        asked = request.choice.toolkit.text;
        if (const auto toolkit = activate(context, request).selection.toolkit) print_line(toolkit->name);
        return exit_status::done;
    } catch (const Error&) {
        print_line(asked + "?");
        return exit_status::failed;
    }
}

int current(Context& context, const Arguments& arguments) {
    if (arguments.has("--short") && arguments.has("--json"))
        throw usage_error("--short has no JSON", "give one of them");
    if (arguments.has("--short")) return print_short(Context(context.surroundings(), LongCopy::refused));
    const Activation activation = activate(context, read_request(context, arguments));
    arguments.has("--json") ? print_json(json_of_current(context, activation)) : print_for_people(context, activation);
    if (!arguments.has("--json")) explain_ceiling_once(context, activation.selection, "current");
    return exit_status::done;
}

}  // namespace

Command current_command() {
    return {"current",
            Group::switching,
            "show what is selected, and why",
            "cudaenv current",
            {{"--short", "", "for a prompt: the toolkit's name alone, nothing for system, and a '?' when it is unmet"},
             json_option()},
            current};
}

}  // namespace cudaenv
