#include "platform/host.hpp"
#include "project/readers.hpp"

namespace cudaenv {
namespace {

// Finds the texts in lists such as install_requires=[...], by the names that stand before their brackets.
class SetupScript {
public:
    explicit SetupScript(std::string_view text) : rest_(text), imports_torch_(contains(text, "torch.utils")) {
        while (!rest_.empty()) step();
    }

    Statements statements() { return found_.take(); }

private:
    struct Bracket {
        bool holds_requirements = false;
        bool holds_groups = false;
        std::string group;
    };

    static constexpr std::size_t longest_name = 200;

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
        if (name != "dict" && name != "list") name_ = lower(name.substr(0, longest_name));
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
        } else if (open_.back().holds_requirements) {
            // A text that is none may be anything here, such as half of one that the script puts together.
            Statement statement = statement_from(text, line);
            statement.group = open_.back().group;
            if (statement.kind == Statement::Kind::requirement && !statement.requirement.address.starts_with('.'))
                found_.add(statement);
        }
    }

    void open() {
        constexpr std::size_t most_open = 1'000;
        if (open_.size() > most_open) throw PastLimit(fmt::format("{} open brackets", most_open));
        Bracket inner = open_.back();
        const bool is_list = matches_any({"*req*", "*dep*", "*install*"}, name_);
        if (inner.holds_groups) {
            inner = {.holds_requirements = true, .group = normal_name(name_)};
        } else if (matches_any({"extra*req*", "extras*", "extra", "*optional*", "*_extras"}, name_)) {
            inner = {.holds_groups = true};
        } else if (is_list && matches_any({"*test*", "*dev*", "*doc*"}, name_)) {
            inner = {.holds_requirements = true, .group = "dev"};
        } else if (is_list) {
            inner.holds_requirements = true;
        }
        open_.push_back(inner);
        name_.clear();
    }

    void close(char bracket) {
        if (open_.size() == 1) return;
        const bool was_subscript = open_.back().holds_groups && bracket == ']';
        open_.pop_back();
        // As in extras["gpu"] = [...].
        if (was_subscript && trim(rest_.substr(0, 3)).starts_with('=') &&
            trim(after(rest_.substr(0, 5), "=")).starts_with('[')) {
            take(rest_.find('[') + 1);
            open_.push_back({.holds_requirements = true, .group = normal_name(name_)});
        }
        name_.clear();
    }

    std::string_view rest_;
    bool imports_torch_;
    std::size_t line_ = 1;
    std::string name_;
    std::vector<Bracket> open_{1};
    bool compiles_ = false;
    Found found_;
};

// For each line, the marker of the test of the system that it stands under; mostly empty.
Strings system_markers(const Strings& lines) {
    Strings markers;
    std::string marker;
    std::size_t depth = 0;
    for (const auto& line : lines) {
        const std::size_t indent = line.find_first_not_of(" \t");
        if (indent <= depth) marker.clear();
        const std::string test = lower(before(trim(line), ":"));
        if (marker.empty() && matches_any({"if *", "elif *"}, test) &&
            !matches_any({"*!=*", "*not *", "* or *", "*linux*"}, test)) {
            depth = indent;
            if (contains(test, "darwin")) marker = "sys_platform == 'darwin'";
            if (matches_any({"*win32*", "*windows*"}, test)) marker = "sys_platform == 'win32'";
        }
        markers.push_back(marker);
    }
    return markers;
}

}  // namespace

Statements read_setup_py(std::string_view text, const std::string& /*file*/) {
    const Strings lines = physical_lines(text);
    const Strings markers = system_markers(lines);
    Statements found = SetupScript(join(lines, "\n")).statements();
    for (auto& statement : found) {
        if (statement.requirement.marker.empty()) statement.requirement.marker = markers.at(statement.line - 1);
    }
    append(found, read_oldest_architecture(text));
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
        if (value.empty()) continue;
        if (line.starts_with('[')) section = lower(value);
        if (line.front() != ' ' && line.front() != '\t') {
            key = normal_name(before(value, "="));
            value = trim(after(value, "="));
        }
        const bool is_extra = section == "[options.extras_require]";
        const bool is_python = key == "python-requires";
        if (value.empty() || !(is_extra || (section == "[options]" && (is_python || key == "install-requires"))))
            continue;
        Statement statement = statement_from((is_python ? "python" : "") + std::string(value), number);
        if (is_extra) statement.group = key;
        found.add(std::move(statement));
    }
    return found.take();
}

}  // namespace cudaenv
