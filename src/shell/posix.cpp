#include "shell/shell.hpp"

namespace cudaenv {
namespace {

std::string quote_for_posix(std::string_view text) {
    return "'" + replace_all(text, "'", R"('\'')") + "'";
}

// C:\tools is /c/tools to Git Bash.
std::string git_bash_path(std::string_view windows_path) {
    std::string path = replace_all(replace_all(windows_path, "\"", ""), "\\", "/");
    if (path.size() < 2 || !is_letter(path[0]) || path[1] != ':') return path;
    return "/" + lower(path.substr(0, 1)) + path.substr(2);
}

// Git Bash searches PATH itself. The other variables are read by Windows programs, and keep Windows' form.
std::string assign_git_bash_path(const std::string& value) {
    Strings entries;
    for (const auto& entry : split(value, ';')) {
        // To bash an empty entry is the current folder.
        if (!entry.empty()) entries.push_back(git_bash_path(entry));
    }
    return fmt::format("export PATH={};\n", quote_for_posix(join(entries, ":")));
}

std::string assign_in_posix(const Assignment& assignment) {
    const auto& [name, value] = assignment;
    if (on_windows && value && same_ignoring_case(name, "PATH")) return assign_git_bash_path(*value);
    return value ? fmt::format("export {}={};\n", name, quote_for_posix(*value)) : fmt::format("unset {};\n", name);
}

}  // namespace

Shell posix_shell(const std::string& name, bool has_hook) {
    Shell shell{name, quote_for_posix, assign_in_posix};
    if (on_windows) shell.spell_path = git_bash_path;
    if (!has_hook) return shell;
    shell.script = "init." + name;
    shell.loading_line = fmt::format("eval \"$(cudaenv init {})\"", name);
    shell.memo_setter = "__cudaenv_memo=";
    return shell;
}

}  // namespace cudaenv
