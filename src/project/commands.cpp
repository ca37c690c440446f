#include "project/readers.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

// Of a system's packages only the names of NVIDIA's toolkits are known, such as cuda-toolkit-11-8.
Statements read_system_arguments(const Strings& words, std::size_t line) {
    Statements found;
    for (const auto& word : words) {
        const std::string number =
            replace_all(word.substr(std::min(word.find_first_of("123456789"), word.size())), "-", ".");
        const Statements mentions = word.starts_with("cuda-") ? read_mentions("cuda " + number, line) : Statements();
        if (!word.starts_with('-')) found.push_back(mentions.empty() ? unreadable(word, line) : mentions.front());
    }
    return found;
}

struct Installer {
    Strings programs;
    Strings verbs;
    Statements (*read_arguments)(const Strings& words, std::size_t line);
};

const Installer* installer_for(const std::string& program, const std::string& verb) {
    static const std::vector<Installer> installers{
        {{"*pip", "*pip2*", "*pip3*", "*pip.exe", "$pip*", "pipenv", "mim"}, {"install"}, read_pip_arguments},
        {{"uv", "*/uv", "poetry", "pdm"}, {"add"}, read_pip_arguments},
        {{"*conda", "*conda.exe", "*mamba", "$conda*", "$mamba*", "pixi"},
         {"install", "create", "add"},
         read_conda_arguments},
        {{"apt", "apt-get", "yum", "dnf", "zypper", "$*"}, {"install"}, read_system_arguments}};
    const auto found = std::ranges::find_if(installers, [&](const Installer& installer) {
        return holds(installer.verbs, verb) && matches_any(installer.programs, lower(program));
    });
    return found == installers.end() ? nullptr : &*found;
}

// Follows the commands of a Dockerfile, a script or a README, with their variables.
class Script {
public:
    // The lines are masked as a statement's text is, so that it is found in them.
    explicit Script(std::string_view text) : lines_(physical_lines(without_secrets(text))) {}

    // Gives the line with its variables filled in. One that is not known stays, as $NAME.
    std::string start_line(const NumberedLine& line) {
        line_ = line.number;
        placed_ = 0;
        std::string result;
        std::string_view text = line.text;
        for (auto at = text.find('$'); at != std::string_view::npos; at = text.find('$')) {
            result += text.substr(0, at);
            const bool braced = text.substr(at + 1).starts_with('{');
            text.remove_prefix(at + (braced ? 2 : 1));
            const auto is_in_name = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
            const std::string_view name(text.begin(), std::ranges::find_if_not(text, is_in_name));
            const std::string_view whole = braced ? before(text, "}") : name;
            text.remove_prefix(std::min(text.size(), whole.size() + (braced ? 1 : 0)));
            result += value_of(name, whole.substr(name.size()));
        }
        refuse_long_line(result.append(text));
        return without_secrets(result);
    }

    // Takes NAME=VALUE. pip and uv have a variable for each option.
    void assign(std::string_view word) {
        constexpr std::size_t most_variables = 10'000;
        const std::string name(before(word, "="));
        if (name.size() == word.size()) return;
        values_[name] = after(word, "=");
        if (values_.size() > most_variables) throw PastLimit(fmt::format("{} variables", most_variables));
        if (name.starts_with("PIP_") || name.starts_with("UV_")) add_option(after(name, "_"), values_[name]);
    }

    // Gives what is left of the text without its install commands.
    std::string run(std::string_view text, int depth = 0) {
        constexpr int deepest = 3;
        std::string prose;
        Strings command;
        Strings words = shell_words(text);
        words.emplace_back(";");
        for (const auto& word : words) {
            if (word.size() == 1 && contains(";&|()`", word)) {
                prose += run_command(std::exchange(command, {})) + " " + word + " ";
            } else if (depth < deepest && (contains(word, " install ") || contains(word, " create ")) &&
                       (!contains(before(word, " "), "=") || (!command.empty() && command.back().starts_with('-')))) {
                // As in bash -c "...".
                prose += run(word, depth + 1);
            } else {
                command.push_back(word);
            }
        }
        return prose;
    }

    // A command may go on over many lines. Each statement gets the one that holds it.
    void add(Statements statements) {
        constexpr std::size_t longest_command = 100;
        // Each is searched for in the whole command.
        constexpr std::size_t most_placed = 500;
        for (auto& statement : statements) {
            const std::size_t end = ++placed_ > most_placed ? 0 : std::min(lines_.size(), line_ + longest_command);
            for (std::size_t at = line_ - 1; at < end; ++at) {
                const bool is_here = contains(lines_[at], statement.requirement.text);
                if (is_here) statement.line = at + 1;
                if (is_here || !trim(lines_[at]).ends_with('\\')) break;
            }
            found_.add(statement);
        }
    }

    Statements statements() { return found_.take(); }

private:
    // `change` is what follows the name in braces, as in ${NAME:-default}.
    std::string value_of(std::string_view name, std::string_view change) {
        constexpr std::size_t most_expanded = std::size_t{1} << 20;
        const auto found = values_.find(name);
        const bool has_default = change.starts_with(":-") || change.starts_with('-');
        if (found == values_.end() || found->second.empty())
            return has_default ? std::string(after(change, "-")) : "$" + std::string(name);
        const std::string& value = found->second;
        expanded_bytes_ += value.size();
        if (expanded_bytes_ > most_expanded) throw PastLimit("1 MiB that variables stand for");
        if (change == "%.*") return value.substr(0, value.rfind('.'));
        if (matches_any({"//.", "//./", "/./"}, change)) return replace_all(value, ".", "");
        return change.empty() || has_default || change.starts_with(":?") ? value : "$" + std::string(name);
    }

    void add_option(std::string_view name, std::string_view values) {
        if (!matches_any({"*index", "*url", "find-links", "constraint", "override", "torch-backend"},
                         normal_name(name)))
            return;
        for (const auto& value : shell_words(values))
            add(read_pip_arguments({"--" + normal_name(name) + "=" + value}, line_));
    }

    std::string run_command(const Strings& words) {
        static const Strings leading{"RUN", "run", "export", "set", "env", "sudo", "$", "*=*"};
        // Options may stand between a program and its verb.
        constexpr std::ptrdiff_t farthest_program = 6;
        for (auto word = words.begin(); word != words.end() && matches_any(leading, *word); ++word) assign(*word);
        // As in pip config set global.index-url ADDRESS.
        if (holds(words, "config") && words.size() > 2) add_option(after(words[words.size() - 2], "."), words.back());
        for (auto verb = words.begin(); verb != words.end(); ++verb) {
            if (*verb != "install" && *verb != "create" && *verb != "add") continue;
            for (auto next = verb; next != words.begin() && verb - next < farthest_program; --next) {
                const Installer* installer =
                    next == verb || next->starts_with('-') ? installer_for(*(next - 1), *verb) : nullptr;
                if (installer == nullptr) continue;
                add(installer->read_arguments({verb + 1, words.end()}, line_));
                return join({words.begin(), next - 1}, " ");
            }
        }
        return join(words, " ");
    }

    Strings lines_;
    std::size_t line_ = 1;
    std::size_t placed_ = 0;
    std::map<std::string, std::string, std::less<>> values_;
    std::size_t expanded_bytes_ = 0;
    Found found_;
};

}  // namespace

Statements read_conda_arguments(const Strings& words, std::size_t line) {
    if (holds(words, "--pypi")) return read_pip_arguments(words, line);
    Statements found;
    for (std::size_t at = 0; at < words.size(); ++at) {
        const std::string& word = words[at];
        if (!word.starts_with('-')) found.push_back(conda_statement(word, line));
        const bool takes_value =
            holds(Strings{"-c", "--channel", "-n", "--name", "-p", "--prefix", "-f", "--file"}, word);
        if (takes_value && ++at == words.size()) break;
        append(found, read_conda_channel(words[at], line));
        if (word == "--file" && !matches_pattern("*.y*ml", words[at]))
            found.push_back(statement_about(Statement::Kind::include, words[at], line));
    }
    return found;
}

Statements read_dockerfile(std::string_view text, const std::string& /*file*/) {
    Script script(text);
    for (const auto& written : logical_lines(text)) {
        const std::string line = script.start_line(written);
        const Strings words = shell_words(line);
        const std::string instruction = lower(before(line, " "));
        if (instruction == "env" && words.size() > 2 && !contains(words[1], "=")) {
            script.assign(words[1] + "=" + join({words.begin() + 2, words.end()}, " "));
        } else if (instruction == "arg" || instruction == "env") {
            for (const auto& word : words) script.assign(word);
        } else if (instruction == "from" && words.size() > 1) {
            const std::string& image = words[words[1].starts_with("--") && words.size() > 2 ? 2 : 1];
            script.add({statement_about(Statement::Kind::image, image, written.number)});
            if (const Version python = Version::leading(after(image, "python:")); python.size() > 1)
                script.add({statement_from("python=" + python.text(), written.number)});
        } else if (const std::string_view list = trim(after(line, " ["));
                   list.starts_with('"') && list.ends_with(']')) {
            // As in RUN ["pip", "install", "torch"].
            script.run(replace_all(list.substr(0, list.size() - 1), "\",", "\" "));
        } else {
            script.run(line);
        }
    }
    return script.statements();
}

Statements read_instructions(std::string_view text, const std::string& /*file*/) {
    Script script(text);
    for (const auto& line : logical_lines(without_blocks(std::string(text), "<!--", "-->")))
        script.add(read_mentions(script.run(script.start_line(line)), line.number));
    return script.statements();
}

}  // namespace cudaenv
