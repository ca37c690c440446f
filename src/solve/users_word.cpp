#include "solve/users_word.hpp"

#include "core/choice.hpp"
#include "solve/frameworks.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

Error mistyped_word(const std::string& value, const std::string& why) {
    return usage_error(fmt::format("--with {} {}", excerpt(value), why),
                       "write one such as --with cuda=12.4, --with python=3.10 or --with torch=2.7");
}

Statement read_framework_word(const Knowledge& knowledge, const std::string& value, const std::string& name,
                              const std::string& number) {
    const std::string package = leading_name(name);
    const Value* framework = find_framework(knowledge, package);
    const Value* other = find_other_build(knowledge, package);
    if (framework == nullptr && other == nullptr)
        throw mistyped_word(value, "names neither CUDA, Python nor a framework that cudaenv knows");
    const auto release = Version::parse(before(before(number, "+"), ".post"));
    if (!release) throw mistyped_word(value, "has no release, or not one of numbers and dots");
    Requirement asked = parse_requirement(name + "==" + number);
    if (release->size() < 3) asked.range.clauses = whole_series(*release).clauses;
    if (asked.is_without_cuda() || (framework != nullptr && matches_any(framework->texts("cpu_packages"), package)))
        throw mistyped_word(value, "names a build that has no CUDA");
    if (other != nullptr && !asked.range.allows(version_in(*other, "release")))
        throw usage_error(fmt::format("cudaenv knows only release {} of {}", other->text("release"), package),
                          fmt::format("write --with {}={}", package, version_in(*other, "release").first(2)));
    asked.text = name + "=" + number;
    return {.requirement = asked};
}

// The name of what it is about, so that two words on one thing can be told.
std::string subject_of(const Knowledge& knowledge, const Statement& word) {
    const Value* framework = framework_in(knowledge, word);
    return framework == nullptr ? word.requirement.package : framework->text("name");
}

Constraints lines_of_word(const Knowledge& knowledge, Statement word) {
    word.requirement.text.insert(0, "--with ");
    Constraints lines = find_other_build(knowledge, word.requirement.package) == nullptr
                            ? meaning_of(knowledge, word, no_file(), Authority::pin).constraints
                            : Constraints{line_on_framework(*framework_in(knowledge, word), word.requirement.range,
                                                            Authority::pin, word)};
    std::erase_if(lines, [](const Constraint& line) { return line.on == Condition::On::plain_build; });
    for (auto& line : lines) {
        line.from = Constraint::From::user;
        line.is_hard = line.rank.topic != Rank::Topic::hint;
        if (line.framework != nullptr) line.use = Constraint::Use::named;
    }
    return lines;
}

// What a project says of CUDA and Python, it says for the release that it was written for.
bool must_yield(const Constraint& line, const Constraint& word) {
    if (line.from != Constraint::From::project || line.file == &no_file()) return false;
    if (line.package == word.package) return true;
    return word.framework != nullptr && (line.framework == nullptr || line.framework == word.framework);
}

}  // namespace

const Value* framework_in(const Knowledge& knowledge, const Statement& word) {
    const Value* other = find_other_build(knowledge, word.requirement.package);
    return other == nullptr ? find_framework(knowledge, word.requirement.package)
                            : framework_named(knowledge, other->text("framework"));
}

Question asked_with(const Knowledge& knowledge, Question question, const Strings& values) {
    question.with.clear();
    if (question.pin && question.pin->file.empty()) question.pin.reset();
    ByName<std::string> said;
    for (const auto& value : values) {
        const std::string typed = replace_all(lower(value), "==", "=");
        const std::string name(trim(before(typed, "=")));
        const std::string number(trim(after(typed, "=")));
        if (name.find_first_of("<>~!;@ ") != std::string::npos) throw mistyped_word(value, "is not NAME=VERSION");
        const Version series = Version::parse(number).value_or(Version()).first(2);
        Statement word{.requirement = {
                           .text = fmt::format("{}={}", name, series), .package = name, .range = whole_series(series)}};
        if (name == "cuda" && series.size() < 2) throw mistyped_word(value, "is not a CUDA with a major and a minor");
        if (name == "python" && !holds(python_series(), series))
            throw mistyped_word(value, "is not a Python with a major and a minor");
        if (name != "cuda" && name != "python") word = read_framework_word(knowledge, value, name, number);
        const auto [earlier, is_first] = said.try_emplace(subject_of(knowledge, word), word.requirement.text);
        if (earlier->second != word.requirement.text)
            throw clash_of_options("--with " + earlier->second, "--with " + word.requirement.text);
        if (name == "cuda") {
            question.pin = {.requirement = {.text = "--with " + word.requirement.text,
                                            .package = "cuda-version",
                                            .range = word.requirement.range}};
        } else if (is_first) {
            question.with.push_back(word);
        }
    }
    return question;
}

void add_users_word(const Knowledge& knowledge, const Question& question, Demands& demands) {
    Constraints words;
    for (const auto& word : question.with) {
        append(words, lines_of_word(knowledge, word));
        if (find_other_build(knowledge, word.requirement.package) == nullptr) continue;
        for (const auto& name : framework_in(knowledge, word)->texts("packages")) add_once(demands.idle, name);
    }
    Constraints all = words;
    for (auto& line : demands.constraints) {
        const auto word = std::ranges::find_if(words, [&](const Constraint& one) { return must_yield(line, one); });
        if (word != words.end()) {
            // The package is still needed when its release is given up.
            if (line.is_on_dependent()) all.push_back(any_release_for(line));
            line.yields_to = word->statement.requirement.text;
        }
        all.push_back(std::move(line));
    }
    demands.constraints = std::move(all);
}

}  // namespace cudaenv
