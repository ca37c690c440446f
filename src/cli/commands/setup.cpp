#include "cli/scanning.hpp"
#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "shell/hook.hpp"
#include "shell/startup_file.hpp"

namespace cudaenv {
namespace {

// Returns whether the file changed.
bool edit(const Path& file,
          const std::function<std::optional<std::string>(const std::optional<std::string>&)>& change) {
    const auto content = read_file(file);
    std::optional<std::string> edited;
    try {
        edited = change(content);
    } catch (const Error& error) {
        throw error.within(fmt::format("in {}, which has been left as it is", file));
    }
    clear_old_temporaries(real_path(file).parent_path());
    if (edited == content) return false;
    if (!edited) {
        remove_tree(real_path(file));
        return true;
    }
    make_folders(file.parent_path());
    replace_file(file, *edited);
    return true;
}

int undo(const Context& context, const Strings& shells) {
    bool changed = false;
    for (const auto& name : shells) {
        const Path file = startup_file(context.surroundings(), shell_named(name));
        if (!edit(file, [](const auto& content) { return content ? without_block(*content) : std::nullopt; })) continue;
        tell(fmt::format("Removed cudaenv from {}", context.surroundings().shorten(file)));
        changed = true;
    }
    if (!changed) tell("No start-up file loads cudaenv");
    return exit_status::done;
}

int setup(Context& context, const Arguments& arguments) {
    if (arguments.has("--undo"))
        return undo(context, arguments.has("--shell") ? arguments.all("--shell") : names_of_shells_with_hook());
    const auto shell =
        arguments.has("--shell") ? shell_named(arguments.get("--shell")) : detect_shell(context.variables());
    if (!shell)
        throw usage_error("cannot tell which shell you use",
                          "name it: cudaenv setup --shell " + join(names_of_shells_with_hook(), "|"));

    scan_and_report(context, false);
    const Path file = startup_file(context.surroundings(), *shell);
    const std::string lines = startup_lines(context.surroundings(), context.store(), *shell);
    const bool changed = edit(file, [&](const auto& content) { return with_block(content, lines); });
    tell(fmt::format("{} {} cudaenv. Open a new terminal, or run: {}", context.surroundings().shorten(file),
                     changed ? "now loads" : "already loads", fmt::format("source {}", shell->quote(file.string()))));
    return exit_status::done;
}

}  // namespace

Command setup_command() {
    return {"setup",
            Group::integration,
            "scan, and load cudaenv from your shell's start-up file",
            "cudaenv setup",
            {{"--shell", "SHELL", "the shell to set up; by default this one", {}, names_of_shells_with_hook()},
             {"--undo", "", "take cudaenv out of the start-up files again"}},
            setup};
}

}  // namespace cudaenv
