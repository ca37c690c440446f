// The hidden commands, which cudaenv's own scripts and processes call.
#include "cli/help.hpp"
#include "cli/manual.hpp"
#include "cli/output.hpp"
#include "cli/window.hpp"
#include "select/caller.hpp"
#include "shell/cmd.hpp"
#include "shell/cmd_window.hpp"
#include "shell/python_link.hpp"
#include "verify/verify.hpp"

namespace cudaenv {
namespace {

int internal_link(Context& context, const Arguments& /*arguments*/) {
    const auto [changes, folders, message] = answer_linked_python(Context(context.surroundings(), LongCopy::refused));
    print_json(
        Value::object({{"variables", json_of(changes)}, {"dll_folders", to_strings(folders)}, {"message", message}}));
    return exit_status::done;
}

// What cmd runs through cudaenv.bat at its start, and after each `cd`. Like a prompt's hook, it never copies much.
int internal_window(Context& context, const Arguments& arguments) {
    const Context quick(context.surroundings(), LongCopy::refused);
    const Variables& variables = quick.variables();
    if (!variables.find(batch_folder_variable)) return exit_status::done;
    if (arguments.has("--after-cd") ? is_cmd_window_current(quick) : is_cmd_for_one_command(variables))
        return exit_status::done;
    renew_shims_if_possible(quick);
    hand_to_cmd(quick, variables, exit_status::done);
    return exit_status::done;
}

// The files that direnv watches, a line each. Users keep a copy of shims/init.direnv, so this must stay.
int internal_registries(Context& context, const Arguments& /*arguments*/) {
    print_raw(context.store().registry().string() + "\n");
    if (const auto site = context.site()) print_raw(site->registry().string() + "\n");
    return exit_status::done;
}

int run_gpu_task(Context& /*context*/, const Arguments& arguments) {
    return answer_parent([&] { return run_task(arguments.command); });
}

using Offers = std::vector<std::pair<std::string, std::string>>;

Offers next_command_words(const std::vector<Command>& commands, const Strings& earlier) {
    const std::string typed = earlier.empty() ? "" : join(earlier, " ") + " ";
    Offers offers;
    for (const auto& command : commands) {
        if (!command.name.starts_with(typed)) continue;
        const std::string rest = command.name.substr(typed.size());
        add_once(offers, {std::string(before(rest, " ")), contains(rest, " ") ? "" : command.summary});
    }
    if (earlier.empty()) append(offers, {{"--help", "list the commands"}, {"--version", "print the version"}});
    return offers;
}

Offers registered_values(const Catalog& catalog, const Option& option) {
    Offers offers;
    if (option.offer == Option::Offer::companions) {
        for (const auto& build : catalog.companions)
            add_once(offers, {fmt::format("{}={}", lower(build.name), build.version), ""});
        return offers;
    }
    if (option.offer == Option::Offer::cudnn) {
        for (const auto& build : catalog.companions) {
            if (build.is(cudnn_name)) add_once(offers, {build.version.text(), ""});
        }
        if (contains(option.value, "none")) offers.emplace_back("none", "");
        return offers;
    }
    for (const auto& toolkit : catalog.toolkits) {
        add_once(offers, {toolkit.version.first(2).text(), ""});
        if (option.offer == Option::Offer::toolkits) add_once(offers, {toolkit.name, ""});
    }
    if (option.name == "--each") offers.emplace_back("all", "");
    if (option.name == "SPEC" && !option.required) append(offers, {{"latest", ""}, {"system", ""}});
    return offers;
}

Offers values_of(const Context& context, const Option& option) {
    Offers offers;
    for (const auto& choice : option.choices) offers.emplace_back(choice, "");
    if (option.offer == Option::Offer::files) return {{":files", ""}};
    if (option.offer == Option::Offer::folders) return {{":folders", ""}};
    if (option.offer == Option::Offer::programs) return {{":programs", ""}};
    return option.offer == Option::Offer::nothing ? offers : registered_values(context.catalog(), option);
}

const Option* option_with_value(const Command& command, std::string_view word) {
    const auto found = std::ranges::find_if(
        command.options, [&](const Option& option) { return option.name == word && !option.value.empty(); });
    return found == command.options.end() ? nullptr : &*found;
}

const Option* next_positional(const Command& command, const Strings& words) {
    std::size_t given = 0;
    for (std::size_t at = 0; at < words.size(); ++at) {
        if (!words[at].starts_with('-')) ++given;
        if (option_with_value(command, words[at]) != nullptr) ++at;
    }
    for (const auto& option : command.options) {
        if (option.is_positional() && (option.repeats || given-- == 0)) return &option;
    }
    return nullptr;
}

Offers next_arguments(const Context& context, const Command& command, const Strings& words, std::string_view current) {
    if (command.takes_command && holds(words, "--")) return {{words.back() == "--" ? ":programs" : ":files", ""}};
    if (const Option* option = words.empty() ? nullptr : option_with_value(command, words.back()))
        return values_of(context, *option);
    if (const Option* option = current.starts_with('-') ? nullptr : next_positional(command, words))
        return values_of(context, *option);
    Offers offers{{"--help", "list its options"}};
    for (const auto& option : command.options) {
        if (!option.is_positional()) offers.emplace_back(option.name, option.help);
    }
    if (command.takes_command) offers.emplace_back("--", "the command follows");
    return offers;
}

// What the scripts in completions/ ask: `internal-complete -- =CURRENT EARLIER-WORD...`. The '=' keeps an empty word
// from being dropped. Each line of the answer is a word, a tab and its help; or the answer is one of :files, :folders
// and :programs. Installed scripts may be older than the program, so this must stay.
int internal_complete(Context& context, const Arguments& arguments) {
    std::string current = arguments.command.front().substr(1);
    Strings earlier(arguments.command.begin() + 1, arguments.command.end());
    // bash makes a word of the '=' in --cudnn=7.6.
    std::erase(earlier, "=");
    if (current == "=") current.clear();
    // What stays in front of each offer: `--cudnn=`, or the versions that a list holds already.
    const auto kept = current.find_last_of("=,") + 1;
    if (current.starts_with("--") && contains(current, "=")) earlier.emplace_back(before(current, "="));

    const auto commands = listed(all_commands());
    const Command* command = take_command(commands, earlier);
    const Offers offers = command != nullptr ? next_arguments(context, *command, earlier, current)
                                             : next_command_words(commands, earlier);
    for (const auto& [word, help] : offers) {
        if (word.starts_with(':'))
            print_raw(word + "\n");
        else if (word.starts_with(current.substr(kept)))
            print_raw(fmt::format("{}{}\t{}\n", current.substr(0, kept), word, help));
    }
    return exit_status::done;
}

// A test keeps the three files in step with it.
int internal_manual(Context& /*context*/, const Arguments& arguments) {
    const std::string page = arguments.get("PAGE");
    print_raw(page == "man" ? man_page() : page == "codes" ? page_of_codes() : page_of_commands());
    return exit_status::done;
}

}  // namespace

std::vector<Command> internal_commands() {
    return {{.name = "internal-link", .run = internal_link},
            {.name = "internal-window", .options = {{"--after-cd"}}, .run = internal_window},
            {.name = "internal-registries", .run = internal_registries},
            {.name = task_command, .run = run_gpu_task, .takes_command = true},
            {.name = "internal-complete", .run = internal_complete, .takes_command = true},
            {.name = "internal-manual",
             .options = {{.name = "PAGE", .choices = {"commands", "codes", "man"}, .required = true}},
             .run = internal_manual}};
}

}  // namespace cudaenv
