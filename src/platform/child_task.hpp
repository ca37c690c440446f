#pragma once

#include "platform/host.hpp"
#include "platform/process.hpp"
#include "util/value.hpp"

namespace cudaenv {

// NVIDIA's libraries can crash or hang, so they are loaded only in a child: cudaenv runs one of its own hidden
// commands, and that command answers with a JSON document.

struct ChildAnswer {
    std::optional<Value> value;
    std::string problem;  // when there is no value: the child's error, or that it crashed or gave no answer in time
};

// CUDAENV_TIMEOUT, in seconds, replaces `usual`.
std::chrono::seconds time_limit(const Variables& variables, std::chrono::seconds usual);

ChildAnswer ask_child(const Surroundings& surroundings, const Strings& arguments, const Variables& variables,
                      std::chrono::seconds usual_limit);

// The child's side: prints what `task` returns, or the error that it throws.
int answer_parent(const std::function<Value()>& task);

}  // namespace cudaenv
