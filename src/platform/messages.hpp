#pragma once

#include <functional>

#include "util/error.hpp"
#include "util/text.hpp"

namespace cudaenv {

// Everything here spells out control characters, since paths and pins may come from strangers.

// A line of a result, on standard output.
void print_line(std::string_view line);
// Bytes of a result that another program will read, unchanged.
void print_raw(std::string_view text);
// A line for the person, on standard error.
void tell(std::string_view line);
void warn(std::string_view what, const Strings& details = {});

// "cudaenv: what happened", then the indented details.
std::string describe_error(const Error& error);

// Runs `work` and returns its exit status. This is the one place where errors are printed.
int report_errors(const std::function<int()>& work);

}  // namespace cudaenv
