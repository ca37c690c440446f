#include "cli/choosing.hpp"

#include "platform/messages.hpp"

namespace cudaenv {

Option for_option() {
    return {"--for", "REQUIREMENT|PATH", "in place of a SPEC: what a framework release, or these files, need",
            Option::Offer::files};
}

Solution read_for(const Context& context, const Arguments& arguments) {
    if (arguments.has("SPEC")) throw usage_error("--for takes the place of a SPEC", "give only one of them");
    const Match match = read_needs(context, arguments.get("--for"), arguments.get("--platform"));
    Solution solution = solve(context, match, read_overrides(context, arguments));
    for (const auto& note : match.notes) tell("note: " + note);
    for (const auto& guess : match.guesses) tell("guess: " + guess);
    tell(fmt::format("{} {} {}", match.title, match.verb_for(solution.needs), describe_needs(solution.needs)));
    if (match.plain_is_cpu && !solution.pip.empty()) tell("to get it: " + solution.pip);
    return solution;
}

}  // namespace cudaenv
