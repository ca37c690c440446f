#include "plan/survey.hpp"

#include "project/requirement.hpp"

namespace cudaenv {
namespace {

struct Wheels {
    std::map<std::string, std::string> versions;
    Strings missing;
    Strings undated;
    std::string earliest;
    std::string failure;
};

// uv stops at the first requirement that it cannot meet, and names it.
Strings::iterator named_in(const std::string& message, Strings& requirements) {
    Strings names;
    for (const auto& word : split(message, ' ')) names.push_back(leading_name(word));
    return std::ranges::find_if(requirements, [&](const std::string& one) { return holds(names, leading_name(one)); });
}

Wheels ask_for_wheels(PackageIndex& index, Strings requirements, const Version& python) {
    constexpr std::size_t most_missing = 40;
    Wheels wheels;
    while (!requirements.empty()) {
        const Resolved resolved = index.oldest_wheels(requirements, python.text());
        wheels.versions = resolved.versions;
        for (const auto& [package, day] : resolved.days) wheels.earliest = std::max(wheels.earliest, day);
        for (const auto& [package, version] : resolved.versions) {
            if (!resolved.days.contains(package)) wheels.undated.push_back(package);
        }
        if (resolved.failure.empty()) break;
        const auto named = named_in(std::string(after(resolved.failure, "Because")), requirements);
        if (!resolved.is_unsatisfiable || named == requirements.end() || wheels.missing.size() == most_missing)
            return {.failure = resolved.failure};
        wheels.missing.push_back(*named);
        requirements.erase(named);
    }
    return wheels;
}

Wheels wheels_for(PackageIndex& index, const Strings& requirements, const Version& python) {
    const std::string question = fmt::format("wheels {} {} {}", host_platform(), python, join(requirements, "\n"));
    Wheels wheels;
    if (const Value known = index.recall(question); !known.is_null()) {
        for (const auto& package : known["versions"].keys()) wheels.versions[package] = known["versions"].text(package);
        wheels.missing = known.texts("missing");
        wheels.undated = known.texts("undated");
        wheels.earliest = known.text("earliest");
        return wheels;
    }
    wheels = ask_for_wheels(index, requirements, python);
    Value versions = Value::object();
    for (const auto& [package, version] : wheels.versions) versions.set(package, version);
    // An index that had nothing may have been the wrong one, or not yet filled.
    if (!wheels.versions.empty())
        index.remember(question, Value::object({{"versions", versions},
                                                {"missing", wheels.missing},
                                                {"undated", wheels.undated},
                                                {"earliest", wheels.earliest}}));
    return wheels;
}

}  // namespace

Survey survey_index(PackageIndex& index, const Strings& requirements, const std::vector<Version>& pythons) {
    constexpr std::size_t most_pythons = 6;
    Survey survey{pythons.front()};
    Wheels best = wheels_for(index, requirements, survey.python);
    // What has no wheel for any Python tells them not apart, so each is first asked about the missing ones alone.
    for (std::size_t at = 1;
         at < std::min(pythons.size(), most_pythons) && !best.missing.empty() && !best.versions.empty(); ++at) {
        Strings asked = best.missing;
        asked.push_back(best.versions.begin()->first);
        const Wheels few = wheels_for(index, asked, pythons[at]);
        if (!few.failure.empty() || few.missing.size() >= best.missing.size()) continue;
        Wheels all = wheels_for(index, requirements, pythons[at]);
        if (!all.failure.empty() || all.missing.size() >= best.missing.size()) continue;
        best = std::move(all);
        survey.python = pythons[at];
    }
    survey.failure = best.failure;
    survey.has_dates = best.versions.empty() || !best.earliest.empty();
    survey.earliest = best.earliest;
    survey.without_wheel = best.missing;
    survey.undated = best.undated;
    return survey;
}

std::map<std::string, std::string> nearest_with_wheels(PackageIndex& index, const Survey& survey) {
    Strings floors;
    for (const auto& text : survey.without_wheel) {
        const Requirement asked = parse_requirement(text);
        if (asked.range.has_ceiling())
            floors.push_back(fmt::format("{}>={}", asked.package, asked.range.first_named()));
    }
    std::map<std::string, std::string> nearest;
    for (const auto& [package, version] : wheels_for(index, floors, survey.python).versions)
        nearest[package] = fmt::format("{}>={},<{}", package, version, Version::leading(version)[0] + 1);
    return nearest;
}

}  // namespace cudaenv
