#include "project/guide.hpp"

#include "platform/host.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

constexpr std::size_t longest_sentence = 400;

bool reads_as_prose(const Strings& words) {
    static const Strings common =
        split("sure the is are was you your it will of to with for can should that this", ' ');
    return std::ranges::any_of(words, [](const std::string& word) { return holds(common, word); });
}

bool starts_as_command(std::string_view line) {
    static const Strings starts = split(
        "pip install *,pip3 install *,conda install *,conda create *,conda env *,python *.py*,python3 *.py*,python -m "
        "*,"
        "python3 -m *,git clone *,git submodule *,cd *,sudo *,sh *.sh*,bash *.sh*,./*,$ *,uv pip *,mim install *",
        ',');
    return matches_any(starts, line);
}

// Without the number or the dot of a list.
std::string_view without_bullet(std::string_view line) {
    while (line.starts_with('>')) line = trim(line.substr(1));
    const std::string_view first = before(line, " ");
    const bool is_numbered = first.size() > 1 && first.size() < 4 && (is_digit(first[0]) || first.size() == 2) &&
                             (first.ends_with('.') || first.ends_with(')'));
    return is_numbered || first == "-" || first == "*" || first == "+" ? trim(after(line, " ")) : line;
}

std::string last_sentence(std::string_view text) {
    text = trim(text.substr(text.size() - std::min(text.size(), longest_sentence)));
    const std::size_t end = replace_all(replace_all(text, "e.g. ", "e.g.,"), "! ", ". ").rfind(". ");
    Strings words = split(lower(end == std::string::npos ? text : text.substr(end + 2)), ' ');
    // The words of an address say nothing of the command.
    for (auto& word : words) word = std::string(before(before(word, "]("), "http"));
    return join(words, " ");
}

class GuideReader {
public:
    GuideReader(std::string_view text, bool is_script) : lines_(physical_lines(text)), is_script_(is_script) {
        for (; at_ < lines_.size() && !is_spent(); ++at_) {
            throw_if_interrupted();
            if (lines_[at_].size() <= longest_line) read_line();
        }
    }

    Guide take() { return std::move(guide_); }

private:
    static constexpr std::size_t most_passages = 3'000;
    static constexpr std::size_t most_sentences = 5'000;
    static constexpr std::size_t most_in_command = 300;
    static constexpr std::size_t label_level = 9;

    bool is_spent() const {
        return guide_.passages.size() >= most_passages || sentences_ >= most_sentences || at_ >= 4 * most_sentences;
    }

    // A script does all that it says, whatever its comments call it.
    Setting judged(std::string_view sentence) {
        if (is_script_ || sentence.empty()) return {};
        ++sentences_;
        return setting_of_sentence(sentence);
    }

    std::string line_at(std::size_t at) const {
        return at < lines_.size() ? replace_all(plain_ascii_forms(lines_[at]), "\t", "    ") : "";
    }

    void read_line() {
        const std::string written = line_at(at_);
        const std::string_view line = is_script_ ? trim(written) : without_bullet(trim(written));
        if (!is_script_ && is_fence(line)) {
            is_fenced_ = !is_fenced_;
            is_shell_ = !matches_any({"*yaml", "*yml", "*json", "*toml", "*dockerfile", "*bibtex", "*cmake", "*cpp"},
                                     lower(line));
            comment_ = {};
            ++block_;
        } else if (is_script_ || is_fenced_) {
            if (is_shell_) read_code(trim(written));
            if (line.ends_with("```")) is_fenced_ = false;
        } else if (is_indented_code(written, line) || (starts_as_command(line) && !reads_as_prose(shell_words(line)))) {
            read_code(line);
        } else if (!line.empty() && !line.starts_with("[comment]") && !line.starts_with("[//]")) {
            follows_code_ = false;
            if (!read_heading(trim(written))) return read_prose(line, line.size() != trim(written).size());
        }
        follows_text_ = false;
    }

    bool is_fence(std::string_view line) const {
        // Under a text, tildes make it a heading.
        return (line.starts_with("```") && !contains(line.substr(3), "``")) ||
               (line.starts_with("~~~") &&
                (is_fenced_ || !follows_text_ || line.size() == 3 || is_letter(line.back()))) ||
               line == "<pre>" || line == "</pre>";
    }

    bool is_indented_code(std::string_view written, std::string_view line) const {
        if (!written.starts_with("  ") || follows_text_ || line.size() != trim(written).size() || line.empty())
            return false;
        if (line.starts_with('#')) return written.starts_with("    ") || follows_code_;
        return !contains(line, "`") && !line.ends_with(':') && !line.starts_with('<') && !line.starts_with('*') &&
               !reads_as_prose(shell_words(line)) && (!is_letter(line[0]) || line[0] >= 'a' || contains(line, "="));
    }

    // What is folded away has a label of its own, which outlasts the headings in it.
    bool read_fold(std::string_view line) {
        constexpr std::size_t deepest = 10;
        if (contains(line, "</details>") && !folds_.empty()) {
            headings_ = folds_.back().second;
            folds_.pop_back();
        } else if (contains(line, "<summary") && folds_.size() < deepest) {
            folds_.emplace_back(setting_of_heading(last_sentence(line)), headings_);
        } else {
            return false;
        }
        start_section();
        return true;
    }

    void start_section() {
        paragraph_.clear();
        lead_with("");
        ++section_;
        ++sentences_;
    }

    bool read_heading(std::string_view line) {
        if (read_fold(line)) return true;
        const std::string next(trim(line_at(at_ + 1)));
        std::size_t level = line.find_first_not_of('#');
        if (next.size() > 2 && contains("=-~^", next.substr(0, 1)) &&
            next.find_first_not_of(next[0]) == std::string::npos &&
            !(next[0] == '~' && next.size() < std::max<std::size_t>(line.size(), 4))) {
            level = std::string_view("=-~^").find(next[0]) + 1;
            ++at_;
        }
        if (line.size() > 3 && line.starts_with("<h") && is_digit(line[2]))
            level = static_cast<std::size_t>(line[2] - '0');

        if (line.starts_with("**") && (line.ends_with("**") || line.ends_with("**:"))) level = label_level;

        if (level == 0 || level > label_level) return false;
        headings_.erase(headings_.lower_bound(level), headings_.end());
        const std::string text = last_sentence(replace_all(line, ". ", " "));
        // The title names the project, which may be about tests or Docker. An install page's says what the page is.
        const bool is_title = section_ == 0 && level <= 2;
        if (is_title) guide_.title = text;
        const Setting setting = setting_of_heading(text);
        // Some are never closed.
        if (level <= 2) folds_.clear();
        headings_[level] = is_title && (level == 1 || !setting.is_setup) ? Setting() : setting;
        start_section();
        return true;
    }

    void lead_with(std::string_view text) {
        constexpr std::size_t opening = 30;
        sentence_ = last_sentence(text);
        lead_ = judged(sentence_);
        // As in "(Optional) Install apex. It makes training faster."
        const Setting start = judged(before(text.substr(0, opening), ". "));
        lead_.is_optional = lead_.is_optional || contains(lower(text.substr(0, opening)), "optional");
        lead_.is_alternative = lead_.is_alternative || start.is_alternative;
        comment_ = {};
        is_lead_stale_ = false;
    }

    void read_prose(std::string_view line, bool starts_item) {
        constexpr std::size_t longest_paragraph = 2'000;
        if (line.starts_with(".. code") || line == "::") return;
        if (!std::exchange(follows_text_, true) || starts_item || paragraph_.size() > longest_paragraph) {
            paragraph_.clear();
            ++block_;
        }
        read_links(line);
        const std::string marked =
            replace_all(replace_all(replace_all(line, "<code>", "`"), "</code>", "`"), "``", "`");
        const Strings pieces = split(replace_all(marked, "``", "`"), '`');
        paragraph_ += ' ';
        for (std::size_t at = 0; at < pieces.size() && paragraph_.size() <= longest_paragraph && !is_spent(); ++at) {
            if (at % 2 == 1 && at + 1 < pieces.size() && is_told_to_run(pieces[at])) {
                lead_with(paragraph_);
                const std::string next = lower(before(pieces[at + 1], ". "));
                lead_.is_alternative = lead_.is_alternative || trim(paragraph_).ends_with(" or");
                lead_.is_optional = lead_.is_optional || contains(next, "optional") || contains(next, "if you want");
                add_commands(pieces[at], at_ + 1, {}, true);
            } else {
                paragraph_ += pieces[at];
            }
        }
        is_lead_stale_ = true;
    }

    // One word in a sentence, such as `make`, is mostly just a name.
    bool is_told_to_run(std::string_view code) const {
        static const Strings verbs{"* run", "* running", "* type", "* execute", "* then", "* run:"};
        const std::string text = " " + last_sentence(paragraph_);
        return contains(trim(code), " ") || matches_any(verbs, text) || (trim(text).empty() && contains(code, "./"));
    }

    void read_links(std::string_view line) {
        const auto add_link = [&](std::string_view text, std::string_view address) {
            if (address.size() > longest_sentence || guide_.passages.size() >= most_passages) return;
            Passage& link = add_passage(at_ + 1);
            link.link = trim(address);
            link.sentence = last_sentence(text);
            link.setting = link.headings.with({.is_aside = setting_of_heading(link.sentence).is_aside});
        };
        for (std::string_view rest = line; contains(rest, "]("); rest = after(rest, "](")) {
            const std::string_view text = before(rest, "](");
            add_link(text.substr(text.rfind('[') + 1),
                     before(before(after(rest, "](").substr(0, longest_sentence + 1), ")"), " "));
        }
        if (matches_pattern("[*]: *", line)) add_link(before(line, "]"), after(line, "]: "));
        if (contains(line, "href=\""))
            add_link(after(after(line, "href=\""), ">"), before(after(line, "href=\""), "\""));
        if (contains(line, ">`_")) add_link(before(line, " <"), before(after(line, " <"), ">"));
    }

    void read_code(std::string_view first) {
        if (is_lead_stale_) lead_with(paragraph_);
        if (!std::exchange(follows_code_, true)) ++block_;
        const bool is_comment = first.starts_with('#') || lower(first) == "or";
        if (first.empty() || is_comment) {
            const Setting said = judged(last_sentence(first));
            comment_ = is_comment && follows_comment_ ? comment_.with(said) : said;
            follows_comment_ = is_comment;
            return;
        }
        follows_comment_ = false;
        const std::size_t number = at_ + 1;
        std::string line(trim(before(first, " #")));
        while ((line.ends_with('\\') || line.ends_with(" ^") || line.ends_with(" `")) && line.size() < longest_line) {
            line.back() = ' ';
            line += trim(before(" " + line_at(++at_), " #"));
        }
        Setting remark = judged(last_sentence(after(first, " #")));
        // As in "pip install -e .  # or python setup.py develop".
        remark.is_alternative = false;
        add_commands(line, number, comment_.with(remark), false);
    }

    Passage& add_passage(std::size_t line) {
        Passage& passage = guide_.passages.emplace_back();
        passage.line = line;
        for (const auto& heading : headings_) passage.headings = passage.headings.with(heading.second);
        for (const auto& fold : folds_) passage.headings = passage.headings.with(fold.first);
        passage.section = section_;
        passage.block = block_;
        return passage;
    }

    void add_commands(std::string_view line, std::size_t number, const Setting& remark, bool is_in_prose) {
        constexpr std::size_t most_words = 30'000;
        for (auto& words : commands_in(line)) {
            words_ += words.size();
            if (words_ > most_words || guide_.passages.size() >= most_passages) return;
            // Cut short, it is no longer one that can be carried out.
            if (words.size() > most_in_command) {
                words.resize(most_in_command);
                words.back() = "...";
            }
            if (!is_script_ && reads_as_prose(words) && !is_python_program(words.front())) continue;
            Passage& command = add_passage(number);
            command.words = std::move(words);
            command.sentence = sentence_;
            command.setting = command.headings.with(lead_).with(remark);
            command.is_in_prose = is_in_prose;
        }
    }

    Strings lines_;
    bool is_script_;
    std::size_t at_ = 0;
    Guide guide_;
    using Headings = std::map<std::size_t, Setting>;  // by level
    Headings headings_;
    std::vector<std::pair<Setting, Headings>> folds_;  // each with the headings before it
    std::string paragraph_;
    std::string sentence_;
    Setting lead_;
    Setting comment_;
    std::size_t section_ = 0;
    std::size_t block_ = 0;
    std::size_t words_ = 0;
    std::size_t sentences_ = 0;
    bool is_lead_stale_ = false;
    bool is_fenced_ = false;
    bool is_shell_ = true;
    bool follows_text_ = false;
    bool follows_code_ = false;
    bool follows_comment_ = false;
};

}  // namespace

Guide read_guide(std::string_view text) {
    return GuideReader(without_blocks(std::string(text), "<!--", "-->"), false).take();
}

Guide read_shell_script(std::string_view text) {
    return GuideReader(text, true).take();
}

}  // namespace cudaenv
