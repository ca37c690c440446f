#pragma once

#include "core/plan.hpp"
#include "platform/host.hpp"

namespace cudaenv {

// How to speak to one shell, or write one kind of file.
struct Shell {
    std::string name;
    // A word that stands for exactly this text.
    std::string (*quote)(std::string_view text);
    // A line that exports the variable, or unsets it.
    std::string (*assign)(const Assignment& assignment);
    // The rest is empty for a format that has no hook.
    std::string script;        // the integration, under shims/
    std::string loading_line;  // what a person types to load it
    std::string memo_setter;   // sets the hook's unexported variable, when the quoted value is appended
    // Set where the shell has its own way to write this system's paths.
    std::string (*spell_path)(std::string_view path) = nullptr;

    std::string quote_path(const Path& path) const;
    std::string render(const Assignments& assignments) const;
};

Strings shell_names();
Strings names_of_shells_with_hook();
// Throws a usage error for an unknown name.
Shell shell_named(std::string_view name);

// The shell that started this process, else the login shell, else none.
std::optional<Shell> detect_shell(const Variables& variables);

}  // namespace cudaenv
