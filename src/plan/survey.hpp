#pragma once

#include "python/index.hpp"

namespace cudaenv {

// What the user's index has for a project's requirements.
struct Survey {
    Version python;         // the first of the candidates for which the most of them have a wheel
    std::string failure;    // why the index said nothing; empty when it answered
    bool has_dates = true;  // taken on trust when it said nothing
    std::string earliest;   // the first day on which all could be had; may be empty
    Strings undated;        // packages that lie on a further index, which has no dates
    Strings without_wheel;  // those of the requirements that have none for that Python
};

// Only names and dates are read, so no package's code runs. `pythons` is not empty.
Survey survey_index(PackageIndex& index, const Strings& requirements, const std::vector<Version>& pythons);

// For pins that have no wheel for the survey's Python, by package: a range that starts at the next release that has.
std::map<std::string, std::string> nearest_with_wheels(PackageIndex& index, const Survey& survey);

}  // namespace cudaenv
