#include "platform/host.hpp"
#include "project/readers.hpp"

namespace cudaenv {
namespace {

Statement least_cuda(const std::string& range, const NumberedLine& line) {
    Statement statement = statement_from("cuda-version" + range, line.number);
    statement.requirement.text = line.text;
    return statement;
}

bool turns_cuda_on(const Strings& words) {
    return words[0].starts_with("cuda_add_") ||
           (holds(Strings{"project", "enable_language"}, words[0]) && holds(words, "cuda"));
}

// Whether the next line stops the build.
bool is_fatal(const std::vector<NumberedLine>& lines, std::size_t at) {
    return at + 1 < lines.size() && matches_pattern("message*(*fatal_error*", lower(lines[at + 1].text));
}

}  // namespace

Statements read_cmake_lists(std::string_view text, const std::string& /*file*/) {
    Found found;
    found.add(read_oldest_architecture(text));
    const auto lines = logical_lines(text);
    for (std::size_t at = 0; at < lines.size(); ++at) {
        throw_if_interrupted();
        Strings words = shell_words(lower(lines[at].text));
        std::erase_if(words, [](const std::string& word) { return word == "(" || word == ")"; });
        if (words.size() < 2) continue;
        if (const Version named = Version::leading(after(lines[at].text, "/usr/local/cuda-")); !named.empty()) {
            Statement mention = least_cuda("=" + named.first(2).text(), lines[at]);
            mention.kind = Statement::Kind::mention;
            found.add(std::move(mention));
        }
        if (turns_cuda_on(words))
            found.add(statement_about(Statement::Kind::compiles, lines[at].text, lines[at].number));
        if (words.size() < 3) continue;
        if (words[0] == "find_package" && (words[1] == "cuda" || words[1] == "cudatoolkit")) {
            const Version least = Version::leading(words[2]);
            if (!least.empty()) found.add(least_cuda((holds(words, "exact") ? "=" : ">=") + least.text(), lines[at]));
        }
        const bool tests_cuda = words.size() == 4 && matches_pattern("*cuda*version*", words[1]);
        if (tests_cuda && words[0] == "if" && words[2] == "version_less" && is_fatal(lines, at))
            found.add(least_cuda(">=" + words[3], lines[at]));
    }
    Statements statements = found.take();
    std::erase_if(statements, [](const Statement& statement) { return statement.kind == Statement::Kind::unreadable; });
    return statements;
}

}  // namespace cudaenv
