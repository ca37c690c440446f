#include "doctor/doctor.hpp"

#include "discover/search.hpp"
#include "platform/files.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

std::string system_title(const Variables& variables) {
    const std::string release = read_file(below(system_root(variables), "etc/os-release")).value_or("");
    const std::string name = replace_all(before(after(release, "PRETTY_NAME="), "\n"), "\"", "");
    return host_platform() + (name.empty() ? "" : ", " + name);
}

std::string without_word(std::string_view text, const std::string& word, std::string_view in_its_place) {
    const std::string plain = lower(text);
    const std::string wanted = lower(word);
    const auto is_in_word = [&](std::size_t at) {
        return at < text.size() && (is_letter(text[at]) || is_digit(text[at]));
    };
    std::string result;
    std::size_t done = 0;
    for (auto at = plain.find(wanted); !word.empty() && at != std::string::npos; at = plain.find(wanted, at + 1)) {
        if (at < done || is_in_word(at - 1) || is_in_word(at + word.size())) continue;
        result.append(text.substr(done, at - done)).append(in_its_place);
        done = at + word.size();
    }
    return result.append(text.substr(done));
}

std::string without_the_user(const Surroundings& surroundings, std::string text) {
    const Path home = surroundings.find_home().value_or(Path());
    for (const Path& spelling : home.has_relative_path() ? Paths{home, real_path(home)} : Paths()) {
        const std::string typed = as_typed(spelling);
        text = without_word(text, spelling.string(), "~");
        if (typed != spelling.string()) text = without_word(text, typed.substr(1, typed.size() - 2), "~");
    }
    for (const char* variable : {"USER", "LOGNAME", "USERNAME"})
        text = without_word(text, surroundings.variables.get(variable), "USER");
    const bool is_named_after_user = holds(Strings{"home", "users"}, lower(name_of(home.parent_path())));
    return is_named_after_user ? without_word(text, name_of(home), "USER") : text;
}

}  // namespace

std::string bug_report(const Context& context, const DoctorReport& report, const std::string& own_version) {
    Strings toolkits;
    for (const auto& toolkit : report.catalog.toolkits)
        toolkits.push_back(
            fmt::format("{} in {}{}", toolkit.version, toolkit.root, toolkit.can_build() ? "" : " (cannot build)"));
    Strings libraries;
    for (const auto& build : report.catalog.companions) libraries.push_back(build.title());
    Strings findings;
    for (const auto& finding : report.findings)
        findings.push_back(fmt::format("[{}] {}", finding.code, finding.summary()));
    const std::vector<std::pair<const char*, Strings>> rows{
        {"cudaenv", {own_version}},        {"system", {system_title(context.variables())}},
        {"driver, GPUs", {report.driver}}, {"toolkits", toolkits},
        {"libraries", libraries},          {"selection", {report.selection}},
        {"framework", report.frameworks},  {"findings", findings}};
    std::string text;
    for (const auto& row : rows) {
        const std::string lines =
            without_the_user(context.surroundings(), without_secrets(join(row.second, fmt::format("\n{:14}", ""))));
        text += fmt::format("{:14}{}\n", row.first, lines.empty() ? "none" : lines);
    }
    return text;
}

}  // namespace cudaenv
