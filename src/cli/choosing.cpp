#include "cli/choosing.hpp"

#include "platform/messages.hpp"

namespace cudaenv {

Option unset_option(const std::string& help) {
    return {"--unset", "", help};
}

bool read_unset(const Arguments& arguments) {
    if (arguments.has("--unset") && arguments.values.size() > 1) {
        throw usage_error("--unset takes nothing else", "give either a SPEC or --unset");
    }
    return arguments.has("--unset");
}

Activation read_choice(const Context& context, const Arguments& arguments, const std::optional<Choice>& standing) {
    if (arguments.has("--for"))
        return activate(context, {registered_choice(read_for(context, arguments)), Origin::argument});
    Overrides overrides = read_overrides(context, arguments);
    if (!overrides.toolkit) {
        if (!standing || arguments.values.empty()) {
            throw usage_error("no CUDA version was given",
                              "name one, such as 12.4; `cudaenv list` shows those that are registered");
        }
        return activate(context, {overrides.applied_to(*standing), Origin::argument});
    }
    return activate(context, find_request(context, overrides));
}

Choice lasting_choice(const Selection& selection, const Arguments& arguments) {
    Choice choice = selection.request.choice;
    if (!names_toolkit(arguments)) return choice;
    if (const Companion* cudnn = selection.find(cudnn_name))
        choice.with.try_emplace(cudnn_name, CompanionSpec{.version = cudnn->version});
    return choice;
}

void announce(const Context& context, const Activation& activation, const std::string& where) {
    const Selection& selection = activation.selection;
    tell(fmt::format("{} {}", where, selection.toolkit ? selection.title() : "the system's own CUDA"));
    if (!selection.toolkit || selection.request.choice.with.contains(cudnn_name)) return;
    std::vector<Version> others;
    for (const auto* cudnn : fitting_builds(context.catalog(), cudnn_name, selection.toolkit->version)) {
        if (cudnn->version != selection.versions().get(cudnn_name)) others.push_back(cudnn->version);
    }
    if (!others.empty()) tell(fmt::format("  also registered: cuDNN {}; choose with --cudnn", list_versions(others)));
}

Option for_option() {
    return {"--for", "REQUIREMENT|PATH", "in place of a SPEC: what a framework release, or these files, need",
            Option::Offer::files};
}

Solution read_for(const Context& context, const Arguments& arguments) {
    if (arguments.has("SPEC")) throw usage_error("--for takes the place of a SPEC", "give only one of them");
    const Match match = read_needs(context, arguments.get("--for"), system_of(arguments.get("--platform")));
    Solution solution = solve(context, match, read_overrides(context, arguments));
    for (const auto& note : match.notes) tell("note: " + note);
    tell(fmt::format("{} {} {}", match.title, match.verb_for(solution.needs), describe_needs(solution.needs)));
    if (match.plain_is_cpu && !solution.pip.empty()) tell("to get it: " + solution.pip);
    return solution;
}

Choice registered_choice(Solution solution) {
    if (solution.is_complete()) return solution.choice;
    const Fix get_it{.commands = solution.commands(), .purpose = "to get it"};
    if (!solution.needs.brings_own_cuda) throw Error("some of what it needs is not installed yet", {get_it});
    tell("Running it needs only a driver. To build extensions too: " + get_it.text());
    solution.choice.toolkit = {};
    return solution.choice;
}

}  // namespace cudaenv
