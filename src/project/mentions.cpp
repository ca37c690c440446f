#include "core/capability.hpp"
#include "project/readers.hpp"

namespace cudaenv {
namespace {

// Without Markdown's marks and its links' addresses. A comparison is a word of its own.
Strings words_in(std::string_view sentence) {
    std::string plain = lower(sentence);
    std::ranges::replace_if(
        plain,
        [](char c) {
            return contains("*_`[]():,|\t=", {&c, 1});
        },
        ' ');
    for (const char* sign : {">", "\u2265"}) plain = replace_all(plain, sign, " > ");
    Strings words = split(plain, ' ');
    std::erase_if(words, [](const std::string& word) {
        return matches_any({"", "http", "https", "//*", "toolkit", "version", "-", "sdk", "gpu"}, word);
    });
    return words;
}

}  // namespace

Statements read_oldest_architecture(std::string_view text) {
    std::optional<std::pair<Version, std::size_t>> oldest;
    const auto note = [&](const Version& capability, std::size_t line) {
        if (!capability.empty() && (!oldest || capability < oldest->first)) oldest = {capability, line};
    };
    for (const auto& [line, number] : logical_lines(text)) {
        for (const char* mark : {"=sm_", "=compute_", "-arch sm_"})
            note(CodeTarget::leading(after(line, mark)).capability, number);
        const std::string_view list = after(line, "TORCH_CUDA_ARCH_LIST");
        note(CodeTarget::leading(list.substr(std::min(list.find_first_not_of("\"'] =,"), list.size()))).capability,
             number);
    }
    if (!oldest) return {};
    return {statement_about(Statement::Kind::architecture, oldest->first.text(), oldest->second)};
}

Statements read_mentions(std::string_view sentence, std::size_t line) {
    static const ByName<std::string> packages{
        {"cuda", "cuda-version"}, {"pytorch", "torch"}, {"tensorflow", "tensorflow"}, {"tensorflow-gpu", "tensorflow"}};
    Strings words = words_in(sentence);
    const auto denies = [](const std::string& word) {
        return matches_any({"not", "no", "*n't", "drop*", "deprecat*", "unsupported"}, word);
    };
    if (std::ranges::any_of(words, denies)) return {};
    const std::size_t count = words.size();
    words.resize(count + 4);
    Statements found;
    for (std::size_t at = 0; at < count; ++at) {
        if (!packages.contains(words[at])) continue;
        const std::size_t number_at = at + (words[at + 1] == ">" ? 2 : 1);
        const std::string_view number =
            std::string_view(words[number_at]).substr(words[number_at].starts_with('v') ? 1 : 0);
        const Version version = Version::leading(number).first(2);
        const bool is_floor =
            number_at > at + 1 || contains(number, "+") ||
            matches_any({"above*", "later*", "newer*", "higher*", "up", "greater*"}, words[number_at + 2]);
        if (version.empty()) continue;
        Statement& statement = found.emplace_back(
            statement_from(fmt::format("{}{}{}", packages.get(words[at]), is_floor ? ">=" : "=", version), line));
        statement.kind = Statement::Kind::mention;
        statement.requirement.text = fmt::format("{} {}{}", words[at], version, is_floor ? " or later" : "");
    }
    return found;
}

}  // namespace cudaenv
