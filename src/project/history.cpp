#include "project/history.hpp"

#include "platform/files.hpp"
#include "platform/process.hpp"

namespace cudaenv {
namespace {

std::optional<Path> git_outside(const Path& top, const Variables& variables) {
    for (const auto& program : find_programs("git", variables)) {
        if (program.is_absolute() && !is_within(real_path(program.parent_path()), top) &&
            !is_within(real_path(program), top))
            return program;
    }
    return std::nullopt;
}

// The user's own may point at another repository, as they do in a hook.
Variables variables_for_git(const Path& top, const Variables& users) {
    Variables variables;
    for (const auto& [name, value] : users.all()) {
        if (!lower(name).starts_with("git_")) variables.set(name, value);
    }
    variables.set("GIT_ALLOW_PROTOCOL", "none");
    variables.set("GIT_NO_LAZY_FETCH", "1");
    variables.set("GIT_OPTIONAL_LOCKS", "0");
    variables.set("GIT_TERMINAL_PROMPT", "0");
    variables.set("GIT_CEILING_DIRECTORIES", top.parent_path().string());
    return variables;
}

std::string day_at(std::uint64_t seconds) {
    const std::chrono::year_month_day day(std::chrono::sys_days(std::chrono::days(seconds / 86'400)));
    return fmt::format("{}-{:02}-{:02}", static_cast<int>(day.year()), static_cast<unsigned>(day.month()),
                       static_cast<unsigned>(day.day()));
}

}  // namespace

std::string day_of_last_change(const Path& top, const Paths& files, const Variables& variables) try {
    constexpr std::size_t most_paths = 50;
    constexpr std::chrono::seconds limit{5};
    // A clock that was never set gives 1970.
    constexpr std::uint64_t year_2005 = 1'104'537'600;
    constexpr std::uint64_t year_2200 = 7'258'118'400;
    const auto git = !files.empty() && is_present(top / ".git") ? git_outside(top, variables) : std::nullopt;
    if (!git) return "";
    Strings arguments{"-C", top.string()};
    append(arguments, split("--no-pager --literal-pathspecs -c core.fsmonitor= rev-list -1 --timestamp HEAD --", ' '));
    for (std::size_t at = 0; at < std::min(files.size(), most_paths); ++at)
        arguments.push_back(files[at].lexically_relative(top).generic_string());
    const Finished finished = run_captured({*git, arguments, variables_for_git(top, variables)}, limit);
    // Warnings come before the answer.
    const Strings lines = split_lines(trim(finished.output));
    const auto seconds =
        finished.succeeded() && !lines.empty() ? parse_number(before(lines.back(), " ")) : std::nullopt;
    return seconds && *seconds > year_2005 && *seconds < year_2200 ? day_at(*seconds) : "";
} catch (const Error&) {
    throw_if_interrupted();
    return "";
}

}  // namespace cudaenv
