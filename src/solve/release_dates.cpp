#include "solve/release_dates.hpp"

#include <chrono>

namespace cudaenv {
namespace {

Version fields_of_date(const std::string& date) {
    return Version::parse(replace_all(date, "-", ".")).value_or(Version());
}

}  // namespace

ReleaseDates::ReleaseDates(const Knowledge& knowledge, const std::string& framework) {
    for (const Value* row : rows_about(knowledge, "framework_release", framework)) {
        if (row->has("date")) dates_.emplace(padded(version_in(*row, "version")), row->text("date"));
    }
}

std::string ReleaseDates::exactly(const Version& release) const {
    const auto found = dates_.find(padded(release));
    return found == dates_.end() ? "" : found->second;
}

std::string ReleaseDates::about(const Version& release) const {
    if (dates_.empty()) return "";
    const auto found = dates_.lower_bound(padded(release));
    return found == dates_.end() ? dates_.rbegin()->second : found->second;
}

std::string ReleaseDates::of_newest(const VersionRange& range) const {
    const auto found = std::ranges::find_if(dates_, [&](const auto& one) { return range.allows(one.first); });
    return found == dates_.end() ? "" : found->second;
}

ReleaseDates::Distance ReleaseDates::distance(const Version& release, const std::string& day) const {
    const bool is_newer_than_all = !dates_.empty() && padded(release) > dates_.begin()->first;
    return {about(release) > day || is_newer_than_all ? release.first(2) : Version(), exactly(release).empty()};
}

int months_in(const std::string& date) {
    const Version fields = fields_of_date(date);
    return static_cast<int>(fields[0] * 12 + fields[1]);
}

bool is_day(const std::string& text) {
    const Version fields = fields_of_date(text);
    const std::chrono::year_month_day day(std::chrono::year(static_cast<int>(fields[0])), std::chrono::month(fields[1]),
                                          std::chrono::day(fields[2]));
    return text.size() == 10 && text == fmt::format("{:04}-{:02}-{:02}", fields[0], fields[1], fields[2]) && day.ok();
}

}  // namespace cudaenv
