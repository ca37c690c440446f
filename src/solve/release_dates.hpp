#pragma once

#include "solve/frameworks.hpp"

namespace cudaenv {

// Days are written as 2023-10-17, so they compare as text.

// The days on which a framework's releases came out.
class ReleaseDates {
public:
    ReleaseDates(const Knowledge& knowledge, const std::string& framework);

    // Empty for one that is not on PyPI, or that the tables lack.
    std::string exactly(const Version& release) const;
    // For such a release, that of its nearest neighbour. Empty when the framework has no dates.
    std::string about(const Version& release) const;
    // Empty when the range allows no release that has a date.
    std::string of_newest(const VersionRange& range) const;

    // For a stable sort of releases that stand newest first. Those that were out on that day stay in front, and each
    // later series follows. Of each kind, those that PyPI lacks come last.
    using Distance = std::pair<Version, bool>;
    Distance distance(const Version& release, const std::string& day) const;

private:
    std::map<Version, std::string, std::greater<>> dates_;
};

// Since the year 0, for a day or a month.
int months_in(const std::string& date);
bool is_day(const std::string& text);

}  // namespace cudaenv
