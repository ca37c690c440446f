#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "util/text.hpp"

namespace cudaenv {

// Scripts rely on these numbers.
namespace exit_status {
inline constexpr int done = 0;
inline constexpr int failed = 1;
inline constexpr int usage = 2;
inline constexpr int not_run = 3;
inline constexpr int not_executable = 126;
inline constexpr int no_such_tool = 127;
inline constexpr int interrupted = 130;
}  // namespace exit_status

// One way out of a problem. Whoever prints it adds the label.
struct Fix {
    std::string advice;   // what to do by hand, before any commands
    Strings commands;     // to be run in this order
    std::string purpose;  // such as "to get it"; empty when it simply fixes the problem
    Strings later_steps;  // whole sentences, for advice that is too long for a line

    std::string text() const;
};
using Fixes = std::vector<Fix>;

Fix by_hand(std::string advice, Strings then_commands = {});
Fix by_running(std::string command, std::string purpose = {});
// A line for each step.
Strings steps_of(const Fixes& fixes);
// On one line, as JSON gives them.
std::string describe_fixes(const Fixes& fixes);

enum class Severity { error, warning, note };

// What is wrong and how to fix it: an error, a warning, or a finding of `doctor` or `explain`.
struct Problem {
    std::string cause;
    Fixes fixes;  // any one will do
    Strings facts;
    std::string code;  // such as driver-too-old. Scripts rely on it, so it never changes
    Severity severity = Severity::error;
    std::vector<std::pair<std::string, std::string>> labelled_facts;  // shown last, in line with the fixes

    // The cause and the facts, on one line.
    std::string summary() const;
    // The same problem, with `lead` and a colon in front of its cause.
    Problem led_by(const std::string& lead) const;
    Problem as(std::string finding_code, Severity how_bad) const;
};
using Problems = std::vector<Problem>;

inline Problem finding(std::string code, Severity severity, std::string cause, Fixes fixes) {
    return {.cause = std::move(cause), .fixes = std::move(fixes), .code = std::move(code), .severity = severity};
}

inline bool holds_error(const Problems& findings) {
    return std::ranges::find(findings, Severity::error, &Problem::severity) != findings.end();
}

inline Severity error_if(bool certain) {
    return certain ? Severity::error : Severity::warning;
}

// The one exception type: a problem that ends the command, and the exit status.
class Error : public std::runtime_error {
public:
    Error(Problem problem, int status)
        : std::runtime_error(problem.cause), problem_(std::move(problem)), status_(status) {}
    explicit Error(std::string cause, Fixes fixes = {}, Strings facts = {})
        : Error(Problem{std::move(cause), std::move(fixes), std::move(facts)}, exit_status::failed) {}

    const Problem& problem() const { return problem_; }
    int status() const { return status_; }
    Error exiting(int status) const { return {problem_, status}; }
    // The same error with one more fact, which goes first since it gives the context.
    Error within(std::string context) const;
    Error with_fact(std::string label, std::string text) const;
    // The same error in a file or a setting, which is then what is at fault, and not the command line.
    Error at(const std::string& place) const { return {problem_.led_by(place), exit_status::failed}; }

private:
    Problem problem_;
    int status_;
};

inline Error usage_error(std::string cause, std::string advice) {
    return Error(std::move(cause), {by_hand(std::move(advice))}).exiting(exit_status::usage);
}

inline Error clash_of_options(std::string_view one, std::string_view other) {
    return usage_error(fmt::format("{} does not go with {}", one, other), "leave one of them out");
}

// Runs `work` and returns its exit status. What it throws goes to `report`.
int catch_errors(const std::function<int()>& work, const std::function<void(const Problem&)>& report);

}  // namespace cudaenv
