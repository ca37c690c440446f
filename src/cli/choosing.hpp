#pragma once

#include "cli/command.hpp"
#include "select/activation.hpp"
#include "solve/solve.hpp"

namespace cudaenv {

// What `use`, `local` and `global` share.

Option unset_option(const std::string& help);
// Whether --unset was given. It goes with nothing else.
bool read_unset(const Arguments& arguments);

// Checks that the choice on the command line can be met. Flags with no SPEC change `standing`.
Activation read_choice(const Context& context, const Arguments& arguments, const std::optional<Choice>& standing);

// With the cuDNN that was resolved, so that adding a newer one later does not change a project. Flags with no SPEC
// change nothing but their own settings.
Choice lasting_choice(const Selection& selection, const Arguments& arguments);

// Says what is selected now, `where`, and which other cuDNN would fit.
void announce(const Context& context, const Activation& activation, const std::string& where);

Option for_option();

inline bool names_toolkit(const Arguments& arguments) {
    return arguments.has("SPEC") || arguments.has("--for");
}

// What --for asks for, with --cudnn and --library-path applied. It need not be installed yet.
Solution read_for(const Context& context, const Arguments& arguments);

// Its choice, to be selected now. Throws, with the commands, when something is missing.
Choice registered_choice(Solution solution);

}  // namespace cudaenv
