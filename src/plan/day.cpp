#include "plan/day.hpp"

#include "solve/release_dates.hpp"

namespace cudaenv {
namespace {

// The first day of the month that lies so many after that day's.
std::string month_after(const std::string& day, int months) {
    constexpr int in_year = 12;
    if (day.empty()) return "";
    const int month = months_in(day) - months_in("0000-01") + months;
    return fmt::format("{}-{:02}-01", month / in_year, month % in_year + 1);
}

}  // namespace

void choose_day(const PlanRequest& request, const Survey& survey, bool has_uv, ProjectPlan& plan) {
    constexpr int months_after_framework = 6;
    const PythonNeeds& needs = request.decision.needs;
    const std::string& asked = request.question.as_of;
    if (asked == "now") return;
    std::string day = asked.empty() ? month_after(request.project.date, 1) : asked;
    if (day.empty() && !needs.is_open) day = month_after(needs.released, months_after_framework);
    if (day.empty()) return;
    plan.asked_index = survey.failure.empty();
    if (!survey.has_dates) {
        plan.notes.emplace_back(
            "your index of packages has no dates, so the newest are taken, within the limits that cudaenv knows");
        return;
    }
    const std::string first = std::max(needs.released, survey.earliest);
    plan.day = day > first ? day : month_after(first, 1);
    if (!asked.empty() && plan.day != day)
        plan.notes.push_back(fmt::format("some of the packages came out after {}, so {} is taken", day, plan.day));
    if (!survey.failure.empty() && has_uv)
        plan.notes.push_back("your index of packages was not checked; if it has no dates, add --as-of now. " +
                             survey.failure);
}

}  // namespace cudaenv
