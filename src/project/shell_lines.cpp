#include "project/shell_lines.hpp"

#include "util/secrets.hpp"

namespace cudaenv {
namespace {

// A shell would run what is in $(...) first. Here it only has to stay in its word.
std::string with_substitutions_quoted(std::string_view line) {
    std::string result;
    while (contains(line, "$(") && contains(after(line, "$("), ")")) {
        const std::string_view inner = before(after(line, "$("), ")");
        result.append(before(line, "$(")).append("${").append(leading_name(inner)).append("}");
        line = after(after(line, "$("), ")");
    }
    return replace_all(result.append(line), "`nproc`", "${nproc}");
}

// As in "$ ", "(base) user@host:~$ " and a notebook's "!".
std::string_view without_prompt(std::string_view line) {
    if (line.starts_with('(') && contains(before(line, " "), ")")) line = trim(after(line, ")"));
    const std::string_view first = before(line, " ");
    if (first.ends_with('$') || first == ">" || first == ">>" || first == "%") return trim(after(line, " "));
    return line.starts_with('!') || line.starts_with('%') ? line.substr(1) : line;
}

}  // namespace

std::vector<Strings> commands_in(std::string_view line) {
    std::vector<Strings> commands{{}};
    bool is_cut = false;
    for (const auto& word : shell_words(with_substitutions_quoted(without_secrets(without_prompt(line))))) {
        if (word == ";" || word == "&") {
            if (!commands.back().empty()) commands.emplace_back();
            is_cut = false;
        } else if (word == "|" || word == "or" || word.starts_with("2>") || word == ">" || word == ">>" ||
                   (word == "(" && !commands.back().empty())) {
            is_cut = true;
        } else if (!is_cut && word != "(" && word != ")" && word != "`") {
            commands.back().push_back(word);
        }
    }
    std::erase(commands, Strings());
    return commands;
}

bool installs_for_system(const Strings& words) {
    const Strings bare = bare_command(words);
    return holds(bare, "install") && holds(Strings{"apt", "apt-get", "yum", "dnf", "zypper"}, bare.front());
}

bool is_python_program(std::string_view program) {
    const std::string_view name = program.substr(program.rfind('/') + 1);
    return name == "py" || name == "$PYTHON" || name == "${PYTHON}" || name == "python.exe" ||
           (name.starts_with("python") && name.find_first_not_of("0123456789.", 6) == std::string_view::npos);
}

Strings bare_command(const Strings& words) {
    static const Strings wrappers{"sudo", "env", "time", "nohup", "exec", "-H", "-E", "*=*"};
    static const Strings tools{"pip", "uv", "mim", "venv", "virtualenv", "ensurepip"};
    Strings bare(std::ranges::find_if_not(words, [](const auto& word) { return matches_any(wrappers, word); }),
                 words.end());
    if (bare.size() > 2 && is_python_program(bare[0]) && bare[1] == "-m" && holds(tools, bare[2]))
        bare.erase(bare.begin(), bare.begin() + 2);
    if (bare.size() > 2 && bare[0] == "uv" && bare[1] == "pip") bare.erase(bare.begin());
    if (bare.empty()) return bare;
    if (matches_any({"pip2*", "pip3*", "*/pip", "*/pip3", "pip.exe", "mim"}, bare[0])) bare[0] = "pip";
    if (matches_any({"mamba", "micromamba", "*/conda", "conda.exe"}, bare[0])) bare[0] = "conda";
    if (is_python_program(bare[0])) bare[0] = "python";
    return bare;
}

std::string shell_script_in(const Strings& bare) {
    if (bare.empty()) return "";
    if (!holds(Strings{"sh", "bash", "zsh", "source", "."}, bare[0]))
        return bare[0].ends_with(".sh") || (bare[0].starts_with("./") && bare[0].ends_with("configure")) ? bare[0] : "";
    const auto name = std::find_if(bare.begin() + 1, bare.end(), [](const auto& word) { return word[0] != '-'; });
    return name == bare.end() || name->ends_with("activate") ? "" : *name;
}

bool is_placeholder(std::string_view word) {
    static const Strings blanks{"*$*",     "*{*",   "*path/to*", "*path_to*", "*your_*",
                                "*your-*", "*xxx*", "[*",        "...",       "*%*%"};
    const std::string_view angled = after(word, "<");
    return matches_any(blanks, lower(word)) || contains(word, "****") || (!angled.empty() && is_letter(angled[0]));
}

}  // namespace cudaenv
