#include "project/readers.hpp"

namespace cudaenv {
namespace {

// One character for all letters, one for all digits, and one for all that is not ASCII. A blank for Markdown's marks.
char class_of(char c) {
    if (is_letter(c) || is_digit(c)) return is_letter(c) ? 'a' : '0';
    if (static_cast<unsigned char>(c) > '~') return '?';
    return contains(",;.<>", {&c, 1}) ? c : ' ';
}

// Spells out 3.8-3.10, and keeps opencv_python one word.
std::string with_python_spans(std::string text) {
    if (!contains(text, "python")) return text;
    for (const char* dash : {" - 3.", "-3.", " ~ 3.", "~3.", "–3."}) text = replace_all(text, dash, " to 3.");
    return replace_all(replace_all(text, "python to 3.", "python 3."), "_python", "-python");
}

// A word ends where the class changes, since Chinese has no blanks and many write CUDA11.8.
Strings words_in(std::string_view sentence) {
    Strings words;
    const std::string plain = replace_all(replace_all(lower(sentence), "。", ";"), "<=", "≤");
    for (const auto& piece : split(with_python_spans(plain), ' ')) {
        // An address or a path, which is mostly an example. Not so 3.6/3.7/3.8.
        if (contains(after(piece, "/"), "/") && std::ranges::any_of(after(piece, "/"), is_letter)) continue;
        char last = ' ';
        for (std::size_t at = 0; at < piece.size(); ++at) {
            const char c = piece[at];
            const char next = piece[at + 1];
            const bool in_number =
                last == '0' && (is_letter(c) || c == '+' || (c == '.' && (is_digit(next) || next == 'x')));
            const bool in_word = last == 'a' && (c == '\'' || c == '-') && is_letter(next);
            if (!in_number && !in_word && std::exchange(last, class_of(c)) != class_of(c) && last != ' ')
                words.emplace_back();
            if (last != ' ') words.back() += c;
        }
    }
    return words;
}

std::string package_called(const std::string& word) {
    if (word == "cuda" || word == "cudatoolkit" || word == "cuda-toolkit") return "cuda-version";
    if (word == "pytorch" || word == "torch") return "torch";
    if (word == "python") return word;
    return word == "tensorflow" || word == "tensorflow-gpu" ? "tensorflow" : "";
}

Version python_in(const std::string& word) {
    const Version version = Version::leading(word).first(2);
    return version.size() == 2 && (version[0] == 3 || version == Version{2, 7}) ? version : Version();
}

// Adds what follows the first version, which is at `at`, as in "3.6, 3.7 or 3.8", "3.8 to 3.10" and ">=3.8,<3.11".
void add_more_pythons(const Strings& words, std::size_t at, std::pair<std::string, std::string>& range) {
    constexpr int most_pythons = 20;
    std::string first = python_in(words[at]).text();
    for (int count = 0; count < most_pythons; ++count) {
        std::string joint;
        for (++at; holds(Strings{",", "or", "and", "to", "through", "<", "≤", "python"}, words[at]);)
            joint += words[at++];
        const Version next = python_in(words[at]);
        if (next.empty()) return;
        const std::string text = next.text();
        if (contains(joint, "<")) {
            range = {fmt::format(">={},<{}", first, text), fmt::format("from {}, below {}", first, text)};
        } else if (matches_any({"to*", "through*", "*≤*"}, joint)) {
            range = {fmt::format(">={},<={}", first, end_of(next).text()), fmt::format("{} to {}", first, text)};
        } else {
            const bool is_floor = words[at].ends_with('+');
            range.first += fmt::format("|{}={}", is_floor ? ">" : "", text);
            range.second += fmt::format(" or {}{}", text, is_floor ? " or later" : "");
        }
    }
}

// What follows the name at `at`, as in "CUDA toolkit 11.8 or later".
std::optional<Statement> mention_at(const Strings& words, std::size_t at, std::size_t line) {
    static const Strings fillers = split("toolkit version v sdk gpu > ≥ ≤ 版本* 工具包* 为 需* *于", ' ');
    static const Strings floors = split(
        "*>* *≥* *+* *least* *above *later *newer *higher *up *greater *以上* *更高* *至少* *不低于* *大于*", ' ');
    static const Strings ceilings = split("*≤* *below *earlier *older *lower *及以下* *或以下* *更低* *不高于*", ' ');
    const std::string& name = words[at];
    std::string around = at > 0 && matches_any({"least", "*至少*"}, words[at - 1]) ? "least" : "";
    for (++at; matches_any(fillers, words[at]);) around += words[at++];
    const Version version = Version::leading(words[at]).first(2);
    if (version.empty() || version[0] > 30) return std::nullopt;
    if (name == "python" && python_in(words[at]).empty()) return std::nullopt;
    // Not the 3d of PyTorch3D, or the device cuda:1.
    if (version.size() == 1 &&
        ((is_letter(words[at].back()) && words[at].back() != 'x') || (name == "cuda" && version[0] < 8)))
        return std::nullopt;
    around += words[at];
    if (words[at + 1] == "or" || words[at + 1] == "and") around += words[at + 2];
    if (class_of(words[at + 1][0]) == '?') around += words[at + 1];
    std::pair<std::string, std::string> range{"=" + version.text(), version.text()};
    if (matches_any(ceilings, around)) range = {"<=" + end_of(version).text(), version.text() + " or earlier"};
    if (matches_any(floors, around)) range = {">=" + version.text(), version.text() + " or later"};
    if (name == "python") add_more_pythons(words, at, range);
    Statement statement = statement_from(package_called(name) + range.first, line,
                                         name == "python" ? parse_conda_requirement : parse_requirement);
    statement.kind = Statement::Kind::mention;
    statement.requirement.text = name + " " + range.second;
    return statement;
}

}  // namespace

Strings read_listed_packages(std::string_view text) {
    constexpr std::size_t most = 200;
    Strings names;
    bool is_in_list = false;
    for (; !text.empty(); text = after(text, "\n")) {
        constexpr std::size_t longest = 500;
        std::string line = lower(trim(before(text, "\n").substr(0, longest)));
        const bool is_about_needs = matches_any({"*requirement*", "*dependenc*", "*prerequisite*"}, line);
        if (line.starts_with('#')) is_in_list = is_about_needs;
        // A link may lead to another package than PyPI's of that name.
        if ((!is_in_list && !is_about_needs) || line.starts_with('#') || contains(line, "](") || contains(line, "://"))
            continue;
        std::erase_if(line, [](char c) { return c == '`' || c == '*'; });
        for (const auto& item : split(contains(line, ":") ? after(line, ":") : line, ',')) {
            const std::string_view entry = trim(trim(item).starts_with('-') ? trim(item).substr(1) : item);
            const std::string name = leading_name(entry);
            const std::string_view rest = trim(entry.substr(name.size()));
            if (!name.empty() && names.size() < most && (rest.empty() || !is_letter(rest.front())))
                add_once(names, name);
        }
    }
    return names;
}

Statements read_mentions(std::string_view sentence, std::size_t line) {
    static const Strings denials = split(
        "not no *n't cannot never drop* deprecat* unsupported incompatible avoid fail* broken "
        "*不支持* *不兼容* *不要* *不能* *不再* *无法* *请勿*",
        ' ');
    Strings words = words_in(sentence);
    words.insert(words.end(), {";", "", ""});
    Statements found;
    std::size_t earlier = 0;  // how many were found before this clause
    bool is_denied = false;
    for (std::size_t at = 0; !words[at].empty(); ++at) {
        if (!package_called(words[at]).empty()) {
            if (const auto mention = mention_at(words, at, line)) found.push_back(*mention);
        }
        is_denied = is_denied || matches_any(denials, words[at]);
        // A denial holds for its clause, and for all of a list.
        const std::string& next = words[at + 1];
        const bool is_listing = is_digit(next[0]) || next == "and" || next == "or" || !package_called(next).empty();
        if (words[at] != ";" && words[at] != "." && words[at] != "but" && (words[at] != "," || is_listing)) continue;
        if (std::exchange(is_denied, false)) found.resize(earlier);
        earlier = found.size();
    }
    return found;
}

}  // namespace cudaenv
