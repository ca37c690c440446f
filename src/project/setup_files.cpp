#include "platform/host.hpp"
#include "project/readers.hpp"

namespace cudaenv {
namespace {

// Finds the texts in lists such as install_requires=[...], by the names that stand before their brackets.
class SetupScript {
public:
    struct Bracket {
        bool holds_requirements = false;
        bool holds_groups = false;
        std::string group;
        bool opens_file = false;
    };

    // What each variable is used for, as in extras_require={"gpu": fast}. It is set before it is used.
    using Uses = std::map<std::string, Bracket, std::less<>>;

    SetupScript(std::string_view text, Uses& uses)
        : rest_(text), uses_(uses), imports_torch_(contains(text, "torch.utils")) {
        while (!rest_.empty()) step();
    }

    Statements statements() { return found_.take(); }

private:
    static constexpr std::size_t longest_name = 200;
    static constexpr std::size_t most_uses = 10'000;

    static bool is_in_name(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '.'; }

    std::string_view take(std::size_t length) {
        const std::string_view taken = rest_.substr(0, length);
        line_ += static_cast<std::size_t>(std::ranges::count(taken, '\n'));
        rest_.remove_prefix(taken.size());
        return taken;
    }

    void step() {
        throw_if_interrupted();
        const char c = rest_.front();
        if (c == '#') {
            take(rest_.find('\n'));
        } else if (c == '"' || c == '\'') {
            read_text(c);
        } else if (is_in_name(c)) {
            read_name();
        } else {
            take(1);
            if (c == '(' || c == '[' || c == '{') open();
            if (c == ')' || c == ']' || c == '}') close(c);
            if (c == ',' || c == '\n') name_.clear();
        }
    }

    void read_name() {
        const std::string_view name =
            take(static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_in_name) - rest_.begin()));
        if (name.ends_with("CUDAExtension") && !compiles_) {
            found_.add(statement_about(Statement::Kind::compiles, "CUDAExtension", line_));
            if (imports_torch_) found_.add(Statement{Statement::Kind::constraint, {"CUDAExtension", "torch"}, line_});
            compiles_ = true;
        }
        // The f of f"...".
        if (rest_.starts_with('"') || rest_.starts_with('\'') || name == "dict" || name == "list" || name_ == "def")
            return;
        const std::string_view next = trim(before(rest_.substr(0, longest_name), "\n"));
        const std::string variable = lower(before(before(name.substr(0, longest_name), ".append"), ".extend"));
        const bool is_value = contains(",+)]}#", next.substr(0, 1)) && name != "name";
        const Bracket place = bracket_here();
        if ((place.holds_requirements || place.holds_groups) && is_value && uses_.size() < most_uses) {
            Bracket& use = uses_.try_emplace(variable, place).first->second;
            if (place.holds_requirements && place.group.empty()) use.group.clear();
            return;
        }
        // As in needed: list[str] = [...].
        if (open_.size() == 1 && name_.empty() && matches_pattern(":*=*", next) && name != "else")
            take(rest_.find('='));
        name_ = variable;
    }

    void read_text(char quote) {
        const std::string end(rest_.starts_with(std::string(3, quote)) ? 3 : 1, quote);
        take(end.size());
        std::size_t length = 0;
        while (length < rest_.size() && !rest_.substr(length).starts_with(end) &&
               (end.size() > 1 || rest_[length] != '\n'))
            length += rest_[length] == '\\' ? 2U : 1U;
        const std::size_t line = line_;
        const std::string_view text = take(length);
        take(end.size());
        const bool is_key = rest_.starts_with(':') || (open_.back().holds_groups && rest_.starts_with(']'));
        if (name_ == "python_requires") {
            found_.add(statement_from("python" + std::string(text), line));
        } else if (is_key) {
            name_ = lower(text.substr(0, longest_name));
        } else if (open_.back().holds_requirements || uses_.contains(name_) || open_.back().opens_file) {
            add_text(text, line);
        }
    }

    void add_text(std::string_view text, std::size_t line) {
        const Bracket place = bracket_here();
        const bool is_file = matches_any({"*.txt", "*.in"}, text) &&
                             !matches_any({"*read*", "*licen*", "*change*", "*cmake*"}, lower(text));
        if (!place.holds_requirements && !is_file) return;
        Statement statement =
            is_file ? statement_about(Statement::Kind::include, text, line) : statement_from(text, line);
        const std::string_view next = trim(rest_.substr(0, 3));
        if (!is_file && (next.starts_with('+') || next.starts_with('%'))) statement = unreadable(text, line);
        statement.group = place.group;
        // The names are only a hint, so a text may also be a message or a folder.
        const bool is_message = contains(text, " ") && text.find_first_of("=<>@;\n") == std::string_view::npos;
        if (!is_message && (is_file || !statement.requirement.address.starts_with('.'))) found_.add(statement);
    }

    // What a bracket holds that opens after the last name.
    Bracket bracket_here() const {
        static const Strings lists{"*req*", "*dep*", "*install*"};
        static const Strings groups{"extra*req*", "extras*", "extra", "*optional*", "*_extras"};
        const Bracket& outer = open_.back();
        if (name_.starts_with(']')) return {.holds_requirements = true, .group = normal_name(name_.substr(1))};
        if (outer.holds_groups && !name_.empty()) return {.holds_requirements = true, .group = normal_name(name_)};
        if (const auto use = uses_.find(name_); use != uses_.end()) return use->second;
        if (matches_any(groups, name_)) return {.holds_groups = true};
        if (!matches_any(lists, name_) || contains(name_, "request"))
            return {outer.holds_requirements, outer.holds_groups, outer.group, name_ == "open"};
        return {.holds_requirements = true,
                .group = matches_any({"*test*", "*dev*", "*doc*"}, name_) ? "dev" : outer.group};
    }

    void open() {
        constexpr std::size_t most_open = 1'000;
        if (open_.size() > most_open) throw PastLimit(fmt::format("{} open brackets", most_open));
        open_.push_back(bracket_here());
        name_.clear();
    }

    void close(char bracket) {
        if (open_.size() == 1) return;
        const bool was_subscript = open_.back().holds_groups && bracket == ']';
        open_.pop_back();
        // As in extras["gpu"] = [...].
        name_ = was_subscript && !name_.empty() ? "]" + name_.substr(0, longest_name) : "";
    }

    std::string_view rest_;
    Uses& uses_;
    bool imports_torch_;
    std::size_t line_ = 1;
    std::string name_;
    std::vector<Bracket> open_{1};
    bool compiles_ = false;
    Found found_;
};

}  // namespace

Statements read_setup_py(std::string_view text, const std::string& file) {
    const Strings lines = physical_lines(text);
    SetupScript::Uses uses;
    const std::string script = join(lines, "\n");
    // The first pass only learns the uses.
    SetupScript(script, uses).statements();
    Statements found = SetupScript(script, uses).statements();
    for (const auto& names : {Strings{"darwin", "*darwin*"}, Strings{"win32", "*win32*", "*windows*"}}) {
        const auto is_for_it = lines_under(lines, false, [&](const std::string& test) {
            return matches_any(names, before(test, ":")) &&
                   !matches_any({"*!=*", "*not *", "* or *", "*linux*"}, before(test, ":"));
        });
        for (auto& statement : found) {
            if (is_for_it.at(statement.line - 1)) statement = under_marker(statement, marker_of_platform(names[0]));
        }
    }
    append(found, read_architectures(text, file));
    return found;
}

Statements read_setup_cfg(std::string_view text, const std::string& /*file*/) {
    Found found;
    std::string section;
    std::string key;
    std::size_t number = 0;
    for (const auto& line : physical_lines(text)) {
        ++number;
        std::string_view value = trim(before(line, "#"));
        if (value.empty() || value.starts_with(';')) continue;
        if (line.starts_with('[')) section = lower(value);
        if (line.front() != ' ' && line.front() != '\t') {
            const std::size_t end = std::min(value.find_first_of("=:"), value.size() - 1);
            key = normal_name(value.substr(0, end));
            value = trim(value.substr(end + 1));
        }
        const bool is_extra = section == "[options.extras_require]";
        const bool is_python = key == "python-requires";
        if (value.empty() || !(is_extra || (section == "[options]" && (is_python || key == "install-requires"))))
            continue;
        Statements statements{statement_from((is_python ? "python" : "") + std::string(value), number)};
        if (value.starts_with("file:"))
            statements = read_pip_arguments(shell_words("-r" + replace_all(value.substr(5), ",", " -r ")), number);
        for (auto& statement : statements) statement.group = is_extra ? key : "";
        found.add(statements);
    }
    return found.take();
}

}  // namespace cudaenv
