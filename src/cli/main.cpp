#include "cli/help.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"
#include "cli/window.hpp"
#include "platform/console.hpp"
#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "platform/terminal.hpp"
#include "shell/hook.hpp"
#include "store/shims.hpp"
#include "store/transaction.hpp"

namespace cudaenv {
namespace {

bool asks_for_help(const Strings& words) {
    return std::any_of(words.begin(), std::ranges::find(words, "--"),
                       [](const auto& word) { return word == "--help" || word == "-h"; });
}

// For words that name no one command.
std::string help_for(const std::vector<Command>& commands, const Strings& words) {
    if (holds(words, "--all")) return help_on_each(commands);
    const std::string of_family = help_on_each(commands, words.front());
    return of_family.empty() ? short_help(commands) : of_family;
}

void warn_of_unknown_keys(const Context& context) {
    try {
        warn_of_each(context.knowledge().unknown_keys());
    } catch (const Error&) {
        return;  // a command that needs those files says what is wrong with them
    }
}

int offer_setup(Context& context, const std::vector<Command>& commands) {
    // Explorer unpacks only the file that is opened in a zip.
    if (!is_file(installed_shim_program(context.surroundings())))
        throw Error("cudaenv-shim.exe is not beside this program",
                    {by_hand("unpack the whole zip file, and open cudaenv.exe there")});
    tell(
        "cudaenv is a version manager for CUDA and cuDNN. You type its commands in cmd, Anaconda Prompt or "
        "PowerShell.");
    tell("`cudaenv setup` looks for CUDA, and puts cudaenv on your PATH. `cudaenv setup --undo` takes that back.");
    if (!terminal_reporter().confirm("Run `cudaenv setup` now?")) return exit_status::done;
    Strings words{"setup"};
    const int status = take_command(commands, words)->run(context, {{{"--shell", {"cmd"}}}});
    tell("Now open a new window, and type: cudaenv --help");
    return status;
}

// After a double-click, the window closes when this process ends.
int greet_and_wait(Context& context, const std::vector<Command>& commands) {
    const int status = report_errors([&] { return offer_setup(context, commands); });
    tell("Press Enter to close this window.");
    read_input();
    return status;
}

int run(Context& context) {
    const auto commands = all_commands();
    Strings words(context.surroundings().arguments.begin() + 1, context.surroundings().arguments.end());
    if (words == Strings{"--version"} || words == Strings{"-V"}) {
        print_line("cudaenv " CUDAENV_RELEASE);
        return exit_status::done;
    }
    if (words.empty() && has_own_window() && terminal_reporter().can_ask) return greet_and_wait(context, commands);
    if (words.empty()) {
        write_to(Stream::messages, short_help(commands));
        return exit_status::usage;
    }
    if (words.front() == "help") {
        words.erase(words.begin());
        words.emplace_back("--help");
    }

    const Command* command = take_command(commands, words);
    if (asks_for_help(words)) {
        // The shell would run what goes to standard output.
        const bool evaluated = context.variables().find(evaluating_shell_variable).has_value();
        write_to(evaluated ? Stream::messages : Stream::output,
                 command != nullptr ? command_help(*command) : help_for(commands, words));
        return exit_status::done;
    }
    if (command == nullptr) throw unknown_command(commands, words);
    const Arguments arguments = parse_arguments(*command, words);
    catch_interrupts();
    if (command->clears_debris()) clear_debris(context.store());
    if (command->needs_store && command->group != Group::hidden) warn_of_unknown_keys(context);
    return run_in_window(*command, context, arguments);
}

}  // namespace
}  // namespace cudaenv

int main(int argc, char** argv) {
    return cudaenv::report_errors([&] {
        cudaenv::Context context(cudaenv::start_process(argc, argv));
        return cudaenv::run(context);
    });
}
