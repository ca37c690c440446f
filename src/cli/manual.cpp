#include "cli/manual.hpp"

#include "cli/help.hpp"

namespace cudaenv {
namespace {

using Entries = std::vector<std::pair<std::string, std::string>>;

Entries variables_in_manual() {
    return {{"CUDAENV_ROOT", "the store; by default ~/.local/share/cudaenv, or usually %LOCALAPPDATA%\\cudaenv"},
            {"CUDAENV_SITE", "a second, read-only store that an administrator shares"},
            {"CUDAENV_VERSION", "this shell's toolkit, as `use` sets it"},
            {"CUDAENV_CUDNN", "this shell's cuDNN"},
            {"CUDAENV_WITH", "this shell's other settings, such as `nccl=2.22 gcc=10 arch=8.6`"},
            {"CUDAENV_LIBRARY_PATH", "this shell's library path: auto, on or off"},
            {"CUDAENV_SOURCE", "the default for --source: nvidia, conda or pypi"},
            {"CUDAENV_MIRROR", "an https, http or file address that stands in for NVIDIA's"},
            {"CUDAENV_TORCH_INDEX", "an address or a folder that stands in for PyTorch's /whl folder"},
            {"CUDAENV_TIMEOUT", "the seconds to wait for a driver, a compiler, your index or a stalled download"},
            {"CUDAENV_SYSROOT", "another root for the system folders that are searched"},
            {"NO_COLOR", "turns colour off"}};
}

Entries statuses_in_manual() {
    return {{"0", "done"},
            {"1", "failed, or problems were found"},
            {"2", "wrong usage"},
            {"3", "`verify` built everything, and had no driver or no GPU to run on"},
            {"126", "the program cannot be run"},
            {"127", "there is no such program; otherwise `exec` and the shims return the program's own status"},
            {"130", "interrupted"}};
}

Entries options_in_manual(const Command& command) {
    Entries entries;
    for (const auto& option : command.options) entries.emplace_back(spelling(option), option.help);
    return entries;
}

std::string sentence(std::string summary) {
    summary.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(summary.front())));
    return summary + ".";
}

std::string markdown_list(const Entries& entries) {
    std::string text = entries.empty() ? "" : "\n";
    for (const auto& [term, meaning] : entries) text += fmt::format("- `{}`: {}\n", term, meaning);
    return text;
}

// The \& keeps a line that starts with '.' or '\'' from being taken for a request.
std::string roff_line(std::string_view text) {
    return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "`", "") + "\n";
}

std::string roff_list(const Entries& entries) {
    std::string text;
    for (const auto& [term, meaning] : entries) text += ".TP\n.B\n" + roff_line(term) + roff_line(meaning);
    return text;
}

// Those that several commands take with the same meaning.
Entries shared_options(const std::vector<Command>& commands) {
    Entries seen;
    Entries shared;
    for (const auto& command : commands) {
        for (const auto& entry : options_in_manual(command)) {
            const bool has_namesake = std::ranges::count(shared, entry.first, &Entries::value_type::first) > 0;
            if (holds(seen, entry) && !has_namesake) shared.push_back(entry);
            seen.push_back(entry);
        }
    }
    std::ranges::sort(shared);
    return shared;
}

std::string command_in_markdown(const Command& command, const Entries& shared) {
    Entries own;
    Strings others;
    for (const auto& entry : options_in_manual(command))
        holds(shared, entry) ? others.push_back(fmt::format("`{}`", before(entry.first, " "))) : own.push_back(entry);
    return fmt::format("\n### {}\n\n`{}`: {}.{}\n{}", command.name, command.example, command.summary,
                       others.empty() ? "" : "\nShared: " + join(others, ", "), markdown_list(own));
}

}  // namespace

std::string page_of_commands() {
    const auto commands = listed(all_commands());
    const Entries shared = shared_options(commands);
    std::string text =
        "# Commands\n\n<!-- Written by `cudaenv internal-manual commands`. -->\n\n"
        "Results go to standard output, and messages to standard error. Nothing prompts without a terminal.\n"
        "[Shared options](#shared-options) are described once.\n";
    Group group = Group::hidden;
    for (const auto& command : commands) {
        if (std::exchange(group, command.group) != command.group) text += fmt::format("\n## {}\n", heading(group));
        text += command_in_markdown(command, shared);
    }
    return text + "\n## Shared options\n" + markdown_list(shared) + "\n## Variables\n" +
           markdown_list(variables_in_manual()) + "\n## Exit status\n" + markdown_list(statuses_in_manual());
}

std::string page_of_codes() {
    std::string text =
        "# Codes\n\n<!-- Written by `cudaenv internal-manual codes`, from registry/codes.toml. -->\n\n"
        "Each finding of `doctor` and `explain` has a code, which never changes, and comes with its own fix.\n";
    const Knowledge built_in;
    for (const auto& row : built_in.rows("codes", "codes")) {
        Entries entries;
        for (const auto& entry : row.rows("meanings")) entries.emplace_back(entry.text("code"), entry.text("meaning"));
        text += fmt::format("\n## {}\n{}", row.text("heading"), markdown_list(entries));
    }
    return text;
}

std::string man_page() {
    std::string text =
        ".\\\" Written by `cudaenv internal-manual man`.\n"
        ".TH CUDAENV 1 \"\" \"cudaenv " CUDAENV_RELEASE
        "\"\n.ad l\n.nh\n"
        ".SH NAME\ncudaenv \\- a version manager for CUDA and cuDNN\n"
        ".SH SYNOPSIS\n.B cudaenv\nCOMMAND [OPTION...]\n"
        ".SH DESCRIPTION\ncudaenv registers CUDA toolkits, gives each cuDNN a tree of its own, and switches them.\n"
        "The first of these decides: the SPEC of a command; CUDAENV_VERSION; the nearest .cuda\\-version\n"
        "from the current folder upward; your default; the site's default.\n"
        "With none, nothing is changed.\n.SH COMMANDS\n";
    for (const auto& command : listed(all_commands())) {
        text += fmt::format(".SS\n{}{}.br\nExample:\n{}{}", roff_line("cudaenv " + command.name),
                            roff_line(sentence(command.summary)), roff_line(command.example),
                            roff_list(options_in_manual(command)));
    }
    return text + ".SH ENVIRONMENT\n" + roff_list(variables_in_manual()) + ".SH EXIT STATUS\n" +
           roff_list(statuses_in_manual()) +
           ".SH SEE ALSO\nThe manual, in share/doc/cudaenv where cudaenv is installed.\n";
}

}  // namespace cudaenv
