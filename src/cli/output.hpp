#pragma once

#include "core/plan.hpp"
#include "core/selection.hpp"
#include "platform/messages.hpp"
#include "platform/variables.hpp"
#include "select/context.hpp"
#include "toolkits/manage.hpp"
#include "util/reporter.hpp"
#include "verify/verify.hpp"

namespace cudaenv {

// With `as_json` it shows no table, since standard output is for the one document.
Reporter terminal_reporter(bool as_json = false, bool is_verbose = false);

// A report, with the secrets of its addresses masked.
void print_json(const Value& document);

// Rows in aligned columns, on standard output.
void print_table(const std::vector<Strings>& rows);

enum class Tone { good, doubtful, bad };
// A line of a result whose first word is coloured, on a terminal and unless NO_COLOR is set.
void print_marked(const Variables& variables, Tone tone, std::string_view mark, std::string_view rest);

void print_findings(const Variables& variables, const Problems& findings);
Value json_of(const Problems& findings);

Value json_of_report(const Report& report);
void print_report(const Variables& variables, const Report& report);
// Its last line.
void print_verdict(const Variables& variables, const Report& report);

Value json_of(const Toolkit& toolkit);
Value json_of(const Companion& build);
// By name in lower case, without those that are empty.
Value json_of(const Versions& versions);
// The keys toolkit, cudnn and with.
Value json_of(const Selection& selection);
Value json_of_builds(const std::vector<Companion>& builds);
// By name; null unsets.
Value json_of(const Assignments& changes);
// Such as "Registered CUDA 12.4.1 at /usr/local/cuda-12.4".
std::string describe_registration(const Context& context, const Registration& registration);
// What `list` shows of a toolkit beside its name: no compiler, a pasted cuDNN, that it has been moved.
Strings toolkit_notes(const Context& context, const Toolkit& toolkit);
// What is new or wrong.
void print_scan(const Context& context, const Scan& scan);

// What `list --json` prints.
Value json_of_catalog(const Context& context);

}  // namespace cudaenv
