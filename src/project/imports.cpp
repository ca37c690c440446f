#include "project/imports.hpp"

#include "platform/host.hpp"

namespace cudaenv {
namespace {

bool is_in_dotted_name(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '.';
}

bool is_module_name(std::string_view name) {
    constexpr std::size_t longest = 200;
    const std::string_view rest = name.substr(std::min(name.find_first_not_of('.'), name.size()));
    return !name.empty() && name.size() <= longest && std::ranges::all_of(name, is_in_dotted_name) &&
           (rest.empty() || (!is_digit(rest[0]) && !rest.ends_with('.') && !contains(rest, "..")));
}

// Splits Python into statements, and keeps the words of those that import.
class ImportScanner {
public:
    explicit ImportScanner(std::string_view text) : text_(text) {
        while (at_ < text_.size() && found_.size() < most_imports) step();
        end_statement();
    }

    std::vector<ImportLine> take() { return std::move(found_); }

private:
    static constexpr std::size_t most_imports = 2'000;
    static constexpr std::size_t most_words = 1'000;

    void step() {
        const char c = text_[at_];
        if (is_in_dotted_name(c)) return read_word();
        if (c == '"' || c == '\'') return read_string(c);
        ++at_;
        if (c == '#') at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
        if (c == '(' || c == '[' || c == '{') ++open_;
        if ((c == ')' || c == ']' || c == '}') && open_ > 0) --open_;
        if (c == ',' && is_importing_ && words_.size() < most_words) words_.emplace_back(",");
        if (c == '\\') is_continued_ = true;
        if ((c == ';' || c == ':') && open_ == 0) end_statement();
        if (c == ':' && open_ == 0) is_certain_ = false;
        if (c == '\n' || (c == '\r' && !text_.substr(at_).starts_with('\n'))) end_line();
    }

    void end_line() {
        constexpr std::size_t lines_between_checks = 4'096;
        if (++line_ % lines_between_checks == 0) throw_if_interrupted();
        if (std::exchange(is_continued_, false) || open_ > 0) return;
        end_statement();
        is_certain_ = at_ < text_.size() && text_[at_] != ' ' && text_[at_] != '\t';
    }

    void read_word() {
        const std::size_t start = at_;
        while (at_ < text_.size() && is_in_dotted_name(text_[at_])) ++at_;
        last_word_ = text_.substr(start, at_ - start);
        // Many projects do that in a module named _init_paths.
        if (last_word_.starts_with("sys.path") || contains(last_word_, "init_path")) has_changed_path_ = true;
        if (std::exchange(is_at_start_, false)) {
            is_importing_ = last_word_ == "import" || last_word_ == "from";
            first_line_ = line_;
        }
        if (is_importing_ && words_.size() < most_words) words_.push_back(last_word_);
    }

    void read_string(char quote) {
        const std::string end(text_.substr(at_).starts_with(std::string(3, quote)) ? 3 : 1, quote);
        const std::size_t start = at_ += end.size();
        for (; at_ < text_.size(); ++at_) {
            const char c = text_[at_];
            if ((c == quote && text_.substr(at_).starts_with(end)) || (c == '\n' && end.size() == 1)) break;
            if (c == '\\' && at_ + 1 < text_.size()) at_ += text_.substr(at_ + 1).starts_with("\r\n") ? 2U : 1U;
            if (text_[at_] == '\n') ++line_;
        }
        const std::string_view content = text_.substr(start, at_ - start);
        if (at_ < text_.size() && text_[at_] == quote) at_ += end.size();
        if (last_word_.ends_with("import_module") || last_word_ == "__import__") add(content, {}, false);
        last_word_ = {};
        is_at_start_ = false;
    }

    void add(std::string_view module, Strings names, bool is_certain) {
        if (is_module_name(module) && module != "__future__")
            found_.push_back({{std::string(module), std::move(names), {}, first_line_}, is_certain, has_changed_path_});
    }

    void end_statement() {
        const bool is_from = words_.size() > 2 && words_[0] == "from" && words_[2] == "import";
        Strings names;
        for (std::size_t at = is_from ? 3 : 1; at < words_.size(); ++at) {
            if ((words_[at - 1] == "," || words_[at - 1] == "import") && is_module_name(words_[at]))
                names.emplace_back(words_[at]);
        }
        if (is_from) {
            add(words_[1], names, is_certain_);
        } else if (!words_.empty() && words_[0] == "import") {
            for (const auto& name : names) add(name, {}, is_certain_);
        }
        words_.clear();
        is_at_start_ = true;
        is_importing_ = false;
    }

    std::string_view text_;
    std::size_t at_ = 0;
    std::size_t line_ = 1;
    std::size_t first_line_ = 1;
    std::size_t open_ = 0;  // brackets
    std::vector<std::string_view> words_;
    std::string_view last_word_;
    bool is_at_start_ = true;
    bool is_importing_ = false;
    bool is_continued_ = false;
    bool is_certain_ = !text_.starts_with(' ') && !text_.starts_with('\t');
    bool has_changed_path_ = false;
    std::vector<ImportLine> found_;
};

}  // namespace

std::vector<ImportLine> read_imports(std::string_view text) {
    return ImportScanner(text).take();
}

// Each line of a cell is one JSON string.
std::vector<ImportLine> read_notebook_imports(std::string_view text) {
    std::string code;
    for (; !text.empty(); text = after(text, "\"")) {
        const std::string_view piece = trim(before(before(text, "\""), "\\"));
        if (piece.starts_with("import ") || piece.starts_with("from ")) code.append(before(piece, "(")).append("\n");
    }
    return read_imports(code);
}

}  // namespace cudaenv
