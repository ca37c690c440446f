#pragma once

#include <chrono>
#include <functional>

#include "platform/host.hpp"
#include "util/value.hpp"

namespace cudaenv {

struct Launch {
    Path program;  // a path, not a name to search for
    Strings arguments;
    Variables variables;
};

inline constexpr std::size_t most_captured_output = std::size_t{16} << 20;

struct Finished {
    enum class How { exited, crashed, timed_out };
    How how = How::exited;
    int status = 0;
    std::string output;  // standard output and error together

    bool succeeded() const { return how == How::exited && status == 0; }
};

// CUDAENV_TIMEOUT, in seconds, replaces `usual`.
std::chrono::seconds time_limit(const Variables& variables, std::chrono::seconds usual);

// Runs with no input, and ends the program and its children at the limit. `listen` gets all output as it comes,
// and an empty piece many times a second while there is none.
using Listener = std::function<void(std::string_view)>;
Finished run_captured(const Launch& launch, std::chrono::seconds limit, const Path& folder = {},
                      const Listener& listen = {});

// Runs on this process's own streams, and returns the status that a shell would report.
int run_attached(const Launch& launch);

// Hands this process over to the program. Returns its status on a system that cannot replace a process.
int become(const Launch& launch);
// The same with this process's own arguments, exactly as they were given.
int forward_to(const Path& program, const Strings& own_arguments, const Variables& variables);

// Every program of this name on PATH, in order.
Paths find_programs(const std::string& name, const Variables& variables);
// What a shell would run. `name` may be a path.
std::optional<Path> find_program(const std::string& name, const Variables& variables);
// The file that `name` stands for in `folder`, if it can be run.
std::optional<Path> program_in(const Path& folder, const std::string& name, const Variables& variables);

// The file name of the program that started this one, or nothing.
std::string parent_program_name();

// NVIDIA's libraries can crash or hang, so they are loaded only in a child: cudaenv runs one of its own hidden
// commands, and that command answers with a JSON document.

struct ChildAnswer {
    std::optional<Value> value;
    std::string problem;  // when there is no value: the child's error, or that it crashed or gave no answer in time
};

ChildAnswer ask_child(const Surroundings& surroundings, const Strings& arguments, const Variables& variables,
                      std::chrono::seconds usual_limit);

// The child's side: prints what `task` returns, or the error that it throws.
int answer_parent(const std::function<Value()>& task);

}  // namespace cudaenv
