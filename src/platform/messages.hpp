#pragma once

#include "util/error.hpp"

namespace cudaenv {

// Everything here spells out control characters, since paths and pins may come from strangers, and masks secrets.

// A line of a result, on standard output.
void print_line(std::string_view line);
// Bytes of a result that another program will read, unchanged.
void print_raw(std::string_view text);
// A line for the person, on standard error.
void tell(std::string_view line);
// A line of progress, narrower than the terminal. The next one or any other output wipes it, and so does an empty one.
void show_in_place(std::string_view line);
void warn(const Problem& problem);
void warn(const std::string& cause, const Fixes& fixes = {}, const Strings& facts = {});

inline void warn_of_each(const Problems& problems) {
    for (const auto& problem : problems) warn(problem);
}

// "cudaenv: the cause", then the facts and the labelled fixes, indented.
std::string describe_problem(const Problem& problem);

void print_error(const Problem& problem);

inline int report_errors(const std::function<int()>& work) {
    return catch_errors(work, print_error);
}

}  // namespace cudaenv
