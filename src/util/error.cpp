#include "util/error.hpp"

namespace cudaenv {

std::string Fix::text() const {
    return describe_fixes({*this});
}

Fix by_hand(std::string advice, Strings then_commands) {
    return {std::move(advice), std::move(then_commands)};
}

Fix by_running(std::string command, std::string purpose) {
    return {"", {std::move(command)}, std::move(purpose)};
}

Strings steps_of(const Fixes& fixes) {
    Strings steps;
    for (const auto& fix : fixes) {
        std::string& step = steps.empty() ? steps.emplace_back() : steps.back();
        if (!step.empty()) step += fix.purpose.empty() ? ", or " : "; " + fix.purpose + ": ";
        step +=
            fix.advice + (fix.advice.empty() || fix.commands.empty() ? "" : ", then ") + join(fix.commands, ", then ");
        append(steps, fix.later_steps);
    }
    return steps;
}

std::string describe_fixes(const Fixes& fixes) {
    return join(steps_of(fixes), " ");
}

std::string Problem::summary() const {
    std::string text = cause;
    for (const auto& fact : facts) text += "; " + fact;
    for (const auto& [label, fact] : labelled_facts) text += fmt::format("; {}: {}", label, fact);
    return text;
}

Problem Problem::led_by(const std::string& lead) const {
    Problem led = *this;
    led.cause.insert(0, lead + ": ");
    return led;
}

Problem Problem::as(std::string finding_code, Severity how_bad) const {
    Problem found = *this;
    found.code = std::move(finding_code);
    found.severity = how_bad;
    return found;
}

Error Error::within(std::string context) const {
    Error wider = *this;
    if (!context.empty()) wider.problem_.facts.insert(wider.problem_.facts.begin(), std::move(context));
    return wider;
}

Error Error::with_fact(std::string label, std::string text) const {
    Error wider = *this;
    wider.problem_.labelled_facts.emplace_back(std::move(label), std::move(text));
    return wider;
}

int catch_errors(const std::function<int()>& work, const std::function<void(const Problem&)>& report) {
    try {
        return work();
    } catch (const Error& error) {
        report(error.problem());
        return error.status();
    } catch (const std::exception& unexpected) {
        report({unexpected.what()});
        return exit_status::failed;
    }
}

}  // namespace cudaenv
