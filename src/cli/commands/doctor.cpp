#include "diagnose/doctor/doctor.hpp"

#include "cli/command.hpp"
#include "cli/findings.hpp"
#include "cli/output.hpp"

namespace cudaenv {
namespace {

void print_summary(const Checkup& checkup) {
    std::vector<Strings> rows;
    if (!checkup.selection.empty()) rows.push_back({"selection:", checkup.selection});
    if (!checkup.driver.empty()) rows.push_back({"driver:", checkup.driver});
    print_table(rows);
}

int run_doctor(Context& context, const Arguments& arguments) {
    const bool as_json = arguments.has("--json");
    const Checkup checkup = run_checkup(context);
    if (!as_json) print_summary(checkup);
    print_findings(context.variables(), checkup.findings, as_json);
    if (!as_json && checkup.findings.empty()) print_marked(context.variables(), Tone::good, "no problems found", "");
    return holds_error(checkup.findings) ? exit_status::failed : exit_status::done;
}

}  // namespace

Command doctor_command() {
    return {"doctor",         Group::checking, "check the machine and the project, and say how to mend what is wrong",
            "cudaenv doctor", {json_option()}, run_doctor};
}

}  // namespace cudaenv
