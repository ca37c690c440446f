#include "cli/findings.hpp"

#include "cli/output.hpp"

namespace cudaenv {

void print_findings(const Variables& variables, const Findings& findings, bool as_json) {
    constexpr std::array names{"error", "warning", "note"};
    constexpr std::array tones{Tone::bad, Tone::doubtful, Tone::good};
    Value listed = Value::list();
    for (const auto& finding : findings) {
        const auto severity = static_cast<std::size_t>(finding.severity);
        listed.add(Value::object({{"code", finding.code},
                                  {"severity", names.at(severity)},
                                  {"cause", finding.cause},
                                  {"fix", finding.fix}}));
        if (as_json) continue;
        print_marked(variables, tones.at(severity), names.at(severity),
                     fmt::format(" [{}] {}", finding.code, finding.cause));
        if (!finding.fix.empty()) print_line("  fix: " + finding.fix);
    }
    if (as_json) print_json(Value::object({{"findings", listed}}));
}

}  // namespace cudaenv
