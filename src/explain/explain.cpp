#include "explain/explain.hpp"

namespace cudaenv::explain {
namespace {

constexpr std::int64_t default_rank = 100;

std::int64_t rank_of(const Value& row) {
    return row.has("rank") ? row.number("rank") : default_rank;
}

Severity severity_of(const Value& row) {
    const std::string name = row.text_or("severity", "error");
    if (name == "error") return Severity::error;
    if (name == "warning") return Severity::warning;
    if (name == "note") return Severity::note;
    throw row.mistake("'severity' must be error, warning or note");
}

// None when a field is empty, unless `required`.
std::optional<std::string> filled(std::string_view text, const Fields& fields, bool required) {
    std::string result;
    for (; contains(text, "{"); text = after(after(text, "{"), "}")) {
        const std::string_view name = before(after(text, "{"), "}");
        const bool is_condition = name.starts_with('?');
        const std::string value = field(fields, std::string(name.substr(is_condition ? 1 : 0)));
        if (value.empty() && !required) return std::nullopt;
        result.append(before(text, "{")).append(is_condition ? "" : value);
    }
    return result.append(text);
}

std::string worded(const Knowledge& knowledge, std::string wording, const Fields& fields) {
    for (const auto& row : knowledge.rows("errors", "error_phrase")) {
        wording = replace_all(wording, "{" + row.text("name") + "}", row.text("text"));
    }
    std::string result;
    for (std::string_view rest = wording; !rest.empty(); rest = after(after(rest, "<<"), ">>")) {
        result += filled(before(rest, "<<"), fields, true).value_or("");
        result += filled(before(after(rest, "<<"), ">>"), fields, false).value_or("");
    }
    return std::string(trim(result));
}

// A row that ranks higher has said the same, or has settled what this one could only guess.
bool is_superseded(const Value& row, const Problems& findings) {
    Strings codes = row.texts("settled_by");
    codes.push_back(row.text("code"));
    return std::ranges::any_of(findings, [&](const Problem& finding) {
        return finding.severity == Severity::error ? matches_any(codes, finding.code) : finding.code == codes.back();
    });
}

bool fits_the_log(const Value& row, const Fields& clues) {
    const auto is_shown = [&](const std::string& name) { return clues.contains(name); };
    return std::ranges::all_of(row.texts("if_log_shows"), is_shown) &&
           std::ranges::none_of(row.texts("unless_log_shows"), is_shown);
}

Problem worded_finding(const Knowledge& knowledge, const Value& row, Fields fields, const Fields& clues) {
    for (const auto& [name, value] : clues) fields.emplace("log_" + name, value);
    // Advice for one system is left out only when the log is plainly from the other.
    if (clues.contains("windows") || !clues.contains("linux")) fields["windows"] = "may be";
    if (clues.contains("linux") || !clues.contains("windows")) fields["linux"] = "may be";
    const Strings steps = split_lines(worded(knowledge, row.text_or("fix"), fields));
    Fixes fixes;
    if (!steps.empty()) fixes.push_back({.advice = steps.front(), .later_steps = {steps.begin() + 1, steps.end()}});
    return finding(row.text("code"), severity_of(row), worded(knowledge, row.text("cause"), fields), fixes);
}

Problems guess_by_topic(const Knowledge& knowledge, const Evidence& evidence) {
    for (const auto& row : knowledge.rows("error_topics", "error_topic")) {
        for (const auto& line : evidence.complaints) {
            if (!matches_any(row.texts("lines"), lower(line)) || !fits_the_log(row, evidence.clues)) continue;
            Problem guess = worded_finding(knowledge, row, {}, evidence.clues);
            guess.cause = fmt::format("A guess from the topic of the line \"{}\". {}", quoted_line(line), guess.cause);
            guess.severity = Severity::warning;
            return {guess};
        }
    }
    return {};
}

struct Candidate {
    Problem finding;
    const MatchedRow* matched = nullptr;
};

// Among the faults that the log names outright, a later one mostly follows from an earlier one.
void put_first_cause_first(std::vector<Candidate>& candidates) {
    constexpr std::int64_t of_the_machine = 88;
    constexpr std::int64_t named_outright = 70;
    const auto below = [&](std::int64_t rank) {
        return std::ranges::find_if(candidates, [&](const Candidate& one) { return rank_of(one.matched->row) < rank; });
    };
    std::stable_sort(below(of_the_machine), below(named_outright), [](const Candidate& left, const Candidate& right) {
        return std::pair(left.finding.severity, left.matched->place) <
               std::pair(right.finding.severity, right.matched->place);
    });
}

// The log may be another machine's, so this one only moves a candidate up, and says that it did.
void ask_the_machine(const LocalMachine& local, std::vector<Candidate>& candidates) {
    const auto can_be_confirmed = [](const Candidate& one) { return one.matched->row.has("confirmed_by"); };
    if (!local.own_findings || std::ranges::none_of(candidates, can_be_confirmed)) return;
    const Problems own = local.own_findings();
    const auto first_guess = std::ranges::find_if(candidates, can_be_confirmed);
    for (auto one = first_guess; one != candidates.end(); ++one) {
        const auto found = std::ranges::find_if(
            own, [&](const Problem& finding) { return holds(one->matched->row.texts("confirmed_by"), finding.code); });
        if (found == own.end()) continue;
        Problem& finding = one->finding;
        finding.facts.push_back("From this machine, not from the log: " + found->cause);
        finding.fixes.insert(finding.fixes.begin(), by_hand("on this machine: " + describe_fixes(found->fixes)));
        if (one != first_guess) std::swap(finding.severity, first_guess->finding.severity);
        std::rotate(first_guess, one, one + 1);
        return;
    }
}

}  // namespace

std::string field(const Fields& fields, const std::string& name) {
    const auto found = fields.find(name);
    return found == fields.end() ? "" : found->second;
}

Problems findings_for(const Knowledge& knowledge, const LocalMachine& local, const Evidence& evidence) {
    std::multimap<std::int64_t, const MatchedRow*, std::greater<>> ranked;
    for (const auto& matched : evidence.matches) ranked.emplace(rank_of(matched.row), &matched);
    Problems findings;
    std::vector<Candidate> candidates;
    for (const auto& entry : ranked) {
        const Value& row = entry.second->row;
        if (is_superseded(row, findings) || (row.flag("follows") && !holds_error(findings))) continue;
        if (!fits_the_log(row, evidence.clues)) continue;
        for (const auto& fields : reason_about({knowledge, local, row, entry.second->hits, evidence.clues})) {
            findings.push_back(worded_finding(knowledge, row, fields, evidence.clues));
            candidates.push_back({findings.back(), entry.second});
        }
    }
    if (std::ranges::all_of(candidates, [](const Candidate& one) { return one.matched->row.flag("aside"); })) {
        append(findings, guess_by_topic(knowledge, evidence));
        return findings;
    }
    put_first_cause_first(candidates);
    ask_the_machine(local, candidates);
    std::ranges::transform(candidates, findings.begin(), &Candidate::finding);
    return findings;
}

Problems explain_log(const Knowledge& knowledge, const LocalMachine& local, std::string_view bytes) {
    Scanner scanner(knowledge);
    scanner.add(bytes);
    return findings_for(knowledge, local, scanner.finish());
}

}  // namespace cudaenv::explain
