#include "shell/tmux.hpp"

#include "platform/process.hpp"
#include "select/request.hpp"

namespace cudaenv {

void pass_choices_through_tmux(const Variables& variables) {
    const auto tmux = variables.get("TMUX").empty() ? std::nullopt : find_program("tmux", variables);
    if (!tmux) return;
    // Fixed places in the list, far behind the user's, so that each new shell can say the same again.
    int place = 900;
    Strings words;
    for (const auto& name : shell_choice_variables())
        append(words, {"set-option", "-gq", fmt::format("update-environment[{}]", place++), name, ";"});
    constexpr std::chrono::seconds limit{2};
    run_captured({*tmux, words, variables}, limit);
}

}  // namespace cudaenv
