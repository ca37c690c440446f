#include "doctor/doctor.hpp"

#include "cli/command.hpp"
#include "cli/output.hpp"

namespace cudaenv {
namespace {

void print_summary(const DoctorReport& report) {
    std::vector<Strings> rows;
    if (!report.selection.empty()) rows.push_back({"selection:", report.selection});
    if (!report.lacks.empty()) rows.back().back() += "; it lacks " + join(report.lacks, ", ");
    if (!report.driver.empty()) rows.push_back({"driver:", report.driver});
    print_table(rows);
}

int run_doctor(Context& context, const Arguments& arguments) {
    const bool as_json = arguments.has("--json");
    const DoctorReport report = run_checks(context, read_described_driver(context, arguments));
    const int status = holds_error(report.findings) ? exit_status::failed : exit_status::done;
    if (arguments.has("--report")) {
        const std::string text = bug_report(context, report, CUDAENV_RELEASE);
        if (as_json) print_json(Value::object({{"report", text}}));
        for (const auto& line : as_json ? Strings() : split_lines("```\n" + text + "```")) print_line(line);
        return status;
    }
    if (!as_json) print_summary(report);
    as_json ? print_json(json_of(report.findings).with({{"toolkit_lacks", report.lacks}}))
            : print_findings(context.variables(), report.findings);
    if (!as_json && report.findings.empty()) print_marked(context.variables(), Tone::good, "no problems found", "");
    return status;
}

}  // namespace

Command doctor_command() {
    return {"doctor",
            Group::checking,
            "check the machine and the project, and say how to fix what is wrong",
            "cudaenv doctor",
            machine_options(
                {{"--report", "", "print one block for a bug report, without your name or home"}, json_option()}),
            run_doctor};
}

}  // namespace cudaenv
