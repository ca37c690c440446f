#include "workflows/setup.hpp"

#include "discover/conda_places.hpp"
#include "plan/own_environment.hpp"
#include "platform/files.hpp"
#include "python/link.hpp"
#include "select/activation.hpp"
#include "select/desktop.hpp"
#include "shell/startup_block.hpp"
#include "shell/startup_file.hpp"
#include "store/noted_folders.hpp"
#include "store/shims.hpp"
#include "store/staging.hpp"

namespace cudaenv {
namespace {

// Returns whether the file changed.
bool edit_startup_file(const Store& store, const Path& file,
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

// A link that an older cudaenv made was never noted, so the usual places count too.
Paths environments_that_may_be_linked(const Context& context) {
    Paths prefixes = noted_folders(context.store(), Noted::linked);
    Paths projects = noted_folders(context.store(), Noted::pinned);
    if (const auto here = context.surroundings().folder) projects.push_back(*here);
    for (const auto& project : projects) append(prefixes, {project, project / environment_name});
    for (const auto& one : conda_environments(context.surroundings(), context.knowledge()))
        prefixes.push_back(one.prefix);
    if (const Path active = active_prefix(context.variables()); !active.empty()) prefixes.push_back(active);
    return prefixes;
}

}  // namespace

void undo_links(const Context& context, const Reporter& reporter) {
    for (const auto& prefix : environments_that_may_be_linked(context)) {
        try {
            const Environment environment = environment_at(prefix);
            if (!is_linked_to(environment, context.store().root) || !unlink_environment(environment)) continue;
            forget_folder(context.store(), Noted::linked, prefix);
            reporter.say("Removed cudaenv from the Python in " + context.surroundings().shorten(environment.prefix));
        } catch (const Error& error) {
            throw_if_interrupted();
            reporter.warn(error.problem().led_by(fmt::format("the Python in {} stays as it is", prefix)));
        }
    }
}

void set_up_shell(Context& context, const Shell& shell, const Reporter& reporter) {
    if (on_windows) {
        renew_shims(context);
        set_up_desktop(context);
        reporter.say("Your PATH has cudaenv and its shims now, for every program that you start from here on");
    }
    if (shell.name == "cmd") {
        reporter.say(fmt::format("Each new cmd window starts with the selection. For an open one: \"{}\" use",
                                 batch_file_of(context.store())));
        return reporter.say("For PowerShell or Git Bash: cudaenv setup --shell powershell|bash");
    }
    const Surroundings& surroundings = context.surroundings();
    const bool is_powershell = shell.name == "powershell";
    const std::string lines = startup_lines(surroundings, context.store(), shell);
    for (const Path& file :
         is_powershell ? wanted_powershell_profiles(surroundings) : startup_files(surroundings, shell)) {
        const bool changed =
            edit_startup_file(context.store(), file, [&](const auto& content) { return with_block(content, lines); });
        reporter.say(fmt::format("{} {} cudaenv. Open a new terminal, or run: {}", surroundings.shorten(file),
                                 changed ? "now loads" : "already loads",
                                 is_powershell ? ". $PROFILE" : "source " + shell.quote_path(file)));
        if (is_powershell) reporter.warn_of_each(blocked_profile(file));
    }
}

bool undo_setup(const Context& context, const Strings& shells, const Reporter& reporter) {
    bool changed = holds(shells, "cmd") && undo_desktop(context);
    if (changed) reporter.say("Your environment variables are as they were before cudaenv");
    const auto take_out = [](const auto& content) { return content ? without_block(*content) : std::nullopt; };
    for (const auto& name : shells) {
        for (const Path& file : startup_files(context.surroundings(), shell_named(name))) {
            if (!edit_startup_file(context.store(), file, take_out)) continue;
            reporter.say(fmt::format("Removed cudaenv from {}", context.surroundings().shorten(file)));
            changed = true;
        }
    }
    return changed;
}

}  // namespace cudaenv
