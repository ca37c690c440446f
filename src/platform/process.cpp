#include "platform/process.hpp"

#include "platform/messages.hpp"

namespace cudaenv {
namespace {

// The libraries print too, so the answer is fenced.
constexpr const char* answer_start = "<cudaenv-answer>";
constexpr const char* answer_end = "</cudaenv-answer>";

}  // namespace

Paths find_programs(const std::string& name, const Variables& variables) {
    Paths found;
    for (const auto& folder : variables.folders("PATH")) {
        if (const auto program = program_in(folder, name, variables)) add_once(found, *program);
    }
    return found;
}

std::optional<Path> find_program(const std::string& name, const Variables& variables) {
    const Path given(name);
    if (given.has_parent_path()) return program_in(given.parent_path(), name_of(given), variables);
    for (const auto& folder : variables.folders("PATH")) {
        if (auto program = program_in(folder, name, variables)) return program;
    }
    return std::nullopt;
}

std::chrono::seconds time_limit(const Variables& variables, std::chrono::seconds usual) {
    constexpr std::uint64_t one_day = 86400;
    const std::string text = variables.get("CUDAENV_TIMEOUT");
    if (text.empty()) return usual;
    const auto seconds = parse_number(trim(text));
    if (!seconds || *seconds == 0 || *seconds > one_day) {
        throw Error(fmt::format("CUDAENV_TIMEOUT is '{}'", text),
                    {by_hand("write a whole number of seconds, such as 60")});
    }
    return std::chrono::seconds(*seconds);
}

ChildAnswer ask_child(const Surroundings& surroundings, const Strings& arguments, const Variables& variables,
                      std::chrono::seconds usual_limit) {
    const auto limit = time_limit(surroundings.variables, usual_limit);
    const Finished finished = run_captured({surroundings.program, arguments, variables}, limit);
    // An answer counts even if the library then crashes or hangs while it is unloaded.
    if (contains(finished.output, answer_end)) {
        const Value answer = parse_json(before(after(finished.output, answer_start), answer_end), "a child's answer");
        if (answer.has("error")) return {std::nullopt, answer.text("error")};
        return {answer["value"], {}};
    }
    if (finished.how == Finished::How::timed_out)
        return {std::nullopt, fmt::format("it gave no answer in {} s", limit.count())};
    // cuDNN names a library that it cannot load, and then aborts.
    const Strings lines = split_lines(trim(finished.output));
    return {std::nullopt,
            fmt::format("it {} with status {}{}", finished.how == Finished::How::crashed ? "crashed" : "ended",
                        finished.status, lines.empty() || lines.back().empty() ? "" : ": " + lines.back())};
}

int answer_parent(const std::function<Value()>& task) {
    Value answer = Value::object();
    try {
        answer.set("value", task());
    } catch (const Error& error) {
        answer.set("error", error.what());
    }
    print_raw(answer_start + to_json(answer) + answer_end);
    return exit_status::done;
}

}  // namespace cudaenv
