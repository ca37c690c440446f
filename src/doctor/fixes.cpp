#include "doctor/checks.hpp"
#include "solve/solve.hpp"

namespace cudaenv::doctor {
namespace {

// `exec` hands its choice on as the shell's, though it mostly came from a pin or the default.
Request request_to_change(const Situation& situation) {
    const Selection& selection = situation.activation->selection;
    if (selection.request.origin > Origin::shell || !situation.context.variables().get(hook_variable).empty())
        return selection.request;
    Surroundings outside = situation.context.surroundings();
    set_shell_choice(std::nullopt, outside.variables);
    Request standing = find_request(Context(outside));
    const auto toolkits = matching_toolkits(situation.catalog, standing.choice.toolkit);
    const bool is_the_same = selection.toolkit ? !toolkits.empty() && toolkits.front()->root == selection.toolkit->root
                                               : standing.choice.toolkit.kind == Spec::Kind::system;
    if (!is_the_same) return selection.request;
    standing.choice.library_path = selection.request.choice.library_path;
    return standing;
}

// Changes the choice that decides here, and keeps all else in it. A default is left alone for another toolkit, since
// other projects rely on it.
std::string command_to_choose(const Situation& situation, const Choice& wanted) {
    const Request request = request_to_change(situation);
    const bool keeps_toolkit = wanted.toolkit == request.choice.toolkit;
    Choice changes = wanted;
    if (keeps_toolkit) {
        changes = {.library_path = wanted.library_path == request.choice.library_path ? LibraryPath::automatic
                                                                                      : wanted.library_path};
        for (const auto& [name, spec] : wanted.with) {
            if (spec != request.choice.with.get(name)) changes.with[name] = spec;
        }
    }
    const bool edits_it = keeps_toolkit && request.origin <= Origin::global && request.origin != Origin::environment;
    const char* verb = request.origin <= Origin::shell                ? "use"
                       : edits_it && request.origin == Origin::global ? "global"
                                                                      : "local";
    return fmt::format("cudaenv {}{}", verb, edits_it ? changes.flags() : " " + wanted.toolkit.text + wanted.flags());
}

}  // namespace

Fix how_to_stop_shadowing(const Situation& situation) {
    Choice wanted = request_to_change(situation).choice;
    wanted.library_path = LibraryPath::off;
    return by_running(command_to_choose(situation, wanted));
}

Fix how_to_meet(const Situation& situation, Needs needs, bool needs_compiler) {
    const Request request = request_to_change(situation);
    const bool keeps_toolkit =
        situation.has_selected_toolkit() && (needs.cuda.empty() || needs.accepts_cuda(situation.toolkit->version));
    if (keeps_toolkit) needs.cuda = {situation.toolkit->version.first(2)};
    if (needs.cuda.empty()) return by_hand("select a toolkit, and a library that it names with --with");
    const Solution solution = solve(situation.context, {.builds = {needs}}, {});
    Choice wanted = request.choice;
    if (!keeps_toolkit) wanted.toolkit = solution.choice.toolkit;
    std::erase_if(wanted.with, [&](const auto& named) {
        return !keeps_toolkit && !named.second.none &&
               fitting_builds(situation.catalog, named.first, wanted.toolkit.version).empty();
    });
    for (const auto& [name, spec] : solution.choice.with) {
        if (!keeps_toolkit || !situation.companions.contains(name) ||
            !needs.accepts(name, situation.companions.get(name)))
            wanted.with[name] = spec;
    }
    Strings commands = solution.commands();
    const auto toolkits = matching_toolkits(situation.catalog, wanted.toolkit);
    if (needs_compiler && !toolkits.empty() && !toolkits.front()->can_build())
        commands.push_back("cudaenv install " + wanted.toolkit.text);
    if (keeps_toolkit && wanted == request.choice && !situation.activation->library_path)
        wanted.library_path = LibraryPath::on;
    if (wanted == request.choice)
        return by_running(fmt::format("cudaenv install {} --profile default", needs.cuda.front()));
    if (!keeps_toolkit && request.origin == Origin::project &&
        request.file.parent_path() != situation.context.surroundings().working_folder())
        commands.push_back("cd " + as_typed(request.file.parent_path()));
    commands.push_back(command_to_choose(situation, wanted));
    return {.commands = commands};
}

}  // namespace cudaenv::doctor
