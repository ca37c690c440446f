#include "project/readers.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

struct PipOption {
    std::string_view short_name;
    std::string_view long_name;
    std::optional<Statement::Kind> kind;  // none when its value says nothing
};

constexpr std::array<PipOption, 14> options_with_a_value{{
    {"-r", "--requirement", Statement::Kind::include},
    {"-c", "--constraint", Statement::Kind::include_constraints},
    {"-i", "--index-url", Statement::Kind::only_index},
    {"", "--extra-index-url", Statement::Kind::index},
    {"", "--index", Statement::Kind::index},
    {"-f", "--find-links", Statement::Kind::index},
    {"-e", "--editable", Statement::Kind::requirement},
    {"-t", "--target", {}},
    {"-C", "--config-settings", {}},
    {"-p", "--python", {}},
    {"", "--no-binary", {}},
    {"", "--only-binary", {}},
    {"", "--trusted-host", {}},
    {"", "--upgrade-strategy", {}},
}};

const PipOption* option_in(std::string_view word) {
    for (const auto& option : options_with_a_value) {
        if (before(word, "=") == option.long_name || word.substr(0, 2) == option.short_name) return &option;
    }
    return nullptr;
}

}  // namespace

Statements read_pip_arguments(const Strings& words, std::size_t line) {
    Statements found;
    for (std::size_t at = 0; at < words.size(); ++at) {
        const std::string& word = words[at];
        if (!word.starts_with('-')) found.push_back(statement_from(word, line));
        const PipOption* option = word.starts_with('-') ? option_in(word) : nullptr;
        if (option == nullptr) continue;
        std::string value = word.starts_with("--") ? std::string(after(word, "=")) : word.substr(2);
        if (value.empty() && at + 1 < words.size()) value = words[++at];
        if (!option->kind || value.empty()) continue;
        found.push_back(*option->kind == Statement::Kind::requirement ? statement_from(value, line)
                                                                      : statement_about(*option->kind, value, line));
    }
    return found;
}

Statements read_pip_line(std::string_view written, std::size_t line) {
    const std::string text = without_secrets(trim(written));
    // As `conda list --export` writes it.
    if (const Strings parts = split(text, '=');
        parts.size() == 3 && Version::parse(parts[1]) && !contains(text, " ") && !contains(text, ","))
        return {conda_statement(text, line)};
    if (!text.starts_with('-')) {
        const std::size_t options = std::min({text.find(" --"), text.find(" -f "), text.find(" -i "), text.size()});
        Statements found = read_pip_arguments(shell_words(text.substr(options)), line);
        found.insert(found.begin(), statement_from(text.substr(0, options), line));
        return found;
    }
    // A file's name may hold a blank, with no quotes.
    if (matches_any({"-r *", "-c *"}, text) && text.find_first_of("\"'") == std::string::npos)
        return read_pip_arguments({text.substr(0, 2), std::string(trim(text.substr(2)))}, line);
    return read_pip_arguments(shell_words(text), line);
}

Statements read_pip_file(std::string_view text, const std::string& /*file*/) {
    Found found;
    for (const auto& line : logical_lines(text)) found.add(read_pip_line(line.text, line.number));
    return found.take();
}

}  // namespace cudaenv
