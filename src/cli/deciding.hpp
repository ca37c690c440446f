#pragma once

#include "cli/command.hpp"
#include "solve/solve.hpp"

namespace cudaenv {

// What `match` and `sync` share.

// --build, --no-build, --with, --for, --as-of, --extra, --gpu and --driver, then `more`.
std::vector<Option> deciding_options(const std::vector<Option>& more);
Question read_question(const Context& context, const Arguments& arguments);

// The keys choice, evidence, problems and notes.
Value json_of(const Decision& decision);
// A brief one cites only the first lines that decided, and has no routine notes.
enum class Length { brief, whole };
void print_decision(const Decision& decision, Length length = Length::whole);

}  // namespace cudaenv
