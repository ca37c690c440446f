#include "cli/output.hpp"
#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "select/activation.hpp"
#include "select/desktop.hpp"
#include "shell/startup_block.hpp"
#include "shell/startup_file.hpp"
#include "store/staging.hpp"

namespace cudaenv {
namespace {

// Returns whether the file changed.
bool edit(const Store& store, const Path& file,
          const std::function<std::optional<std::string>(const std::optional<std::string>&)>& change) {
    const auto content = read_file(file);
    std::optional<std::string> edited;
    try {
        edited = change(content);
    } catch (const Error& error) {
        throw error.within(fmt::format("in {}, which has been left as it is", file));
    }
    if (edited == content) return false;
    if (!edited) {
        remove_tree(real_path(file));
        return true;
    }
    make_folders(file.parent_path());
    with_temporaries_in(store, real_path(file).parent_path(), [&] { replace_users_file(file, *edited); });
    return true;
}

// cmd has no start-up file: it finds cudaenv.bat through the user's PATH.
Strings shells_to_set_up() {
    Strings names = names_of_shells_with_hook();
    if (on_windows) names.emplace_back("cmd");
    return names;
}

int undo(const Context& context, const Strings& shells) {
    bool changed = holds(shells, "cmd") && undo_desktop(context);
    for (const auto& name : shells) {
        for (const Path& file : startup_files(context.surroundings(), shell_named(name))) {
            const auto take_out = [](const auto& content) { return content ? without_block(*content) : std::nullopt; };
            if (!edit(context.store(), file, take_out)) continue;
            tell(fmt::format("Removed cudaenv from {}", context.surroundings().shorten(file)));
            changed = true;
        }
    }
    if (!changed) tell("No start-up file loads cudaenv");
    return exit_status::done;
}

void load_at_start(const Context& context, const Shell& shell) {
    const Surroundings& surroundings = context.surroundings();
    const bool is_powershell = shell.name == "powershell";
    const std::string lines = startup_lines(surroundings, context.store(), shell);
    for (const Path& file :
         is_powershell ? wanted_powershell_profiles(surroundings) : startup_files(surroundings, shell)) {
        const bool changed =
            edit(context.store(), file, [&](const auto& content) { return with_block(content, lines); });
        tell(fmt::format("{} {} cudaenv. Open a new terminal, or run: {}", surroundings.shorten(file),
                         changed ? "now loads" : "already loads",
                         is_powershell ? ". $PROFILE" : "source " + shell.quote_path(file)));
        if (is_powershell) warn_if_profile_is_blocked(file);
    }
}

int setup(Context& context, const Arguments& arguments) {
    if (arguments.has("--undo"))
        return undo(context, arguments.has("--shell") ? arguments.all("--shell") : shells_to_set_up());
    const auto shell =
        arguments.has("--shell") ? shell_named(arguments.get("--shell")) : detect_shell(context.variables());
    if (!shell && !on_windows)
        throw usage_error("cannot tell which shell you use",
                          "name it: cudaenv setup --shell " + join(shells_to_set_up(), "|"));

    const Scan found = scan_machine(context);
    warn_of_each(found.warnings);
    print_scan(context, found);
    if (on_windows) renew_shims(context);
    set_up_desktop(context);
    if (shell && shell->name != "cmd") {
        load_at_start(context, *shell);
    } else {
        tell(fmt::format("`cudaenv use` works in each new cmd window. For an open one: set \"PATH={};%PATH%\"",
                         context.store().shims()));
        tell("For PowerShell or Git Bash: cudaenv setup --shell powershell|bash");
    }
    return exit_status::done;
}

}  // namespace

Command setup_command() {
    return {"setup",
            Group::integration,
            "scan, and load cudaenv from your shell's start-up file",
            "cudaenv setup",
            {{"--shell", "SHELL", "the shell to set up; by default this one", {}, shells_to_set_up()},
             {"--undo", "", "take cudaenv out of the start-up files again"}},
            setup};
}

}  // namespace cudaenv
