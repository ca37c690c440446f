#include "solve/frameworks.hpp"

namespace cudaenv {

const Value* row_listing(const std::vector<Value>& rows, const std::string& name, const char* key) {
    const auto found = std::ranges::find_if(rows, [&](const Value& row) { return matches_any(row.texts(key), name); });
    return found == rows.end() ? nullptr : &*found;
}

const Value* find_framework(const Knowledge& knowledge, const std::string& package) {
    const auto& rows = knowledge.rows("frameworks", "framework");
    const Value* row = row_listing(rows, package);
    return row != nullptr ? row : row_listing(rows, package, "cpu_packages");
}

const Value* framework_named(const Knowledge& knowledge, const std::string& name) {
    for (const auto& row : knowledge.rows("frameworks", "framework")) {
        if (same_ignoring_case(row.text("name"), name)) return &row;
    }
    return nullptr;
}

std::string known_packages(const Knowledge& knowledge) {
    return "it knows " + join(knowledge.texts("frameworks", "framework", "packages"), ", ") +
           "; for anything else, `cudaenv inspect` reads the files";
}

Rows rows_about(const Knowledge& knowledge, const std::string& table, const Value& framework, const System& system) {
    Rows rows;
    for (const auto& row : knowledge.rows("frameworks", table)) {
        if (same_ignoring_case(row.text("framework"), framework.text("name")) &&
            row.text_or("system", system.name) == system.name)
            rows.push_back(&row);
    }
    return rows;
}

Rows dependent_rows(const Knowledge& knowledge, const std::string& package) {
    Rows rows;
    for (const auto& row : knowledge.rows("packages", "dependent")) {
        if (row.text("package") == package) rows.push_back(&row);
    }
    return rows;
}

bool covers_release(const Value& row, const Version& release) {
    return row_covers(row, {release[0], release[1], release[2]});
}

bool asks_for_own_cuda(const Value& framework, const Requirement& requirement) {
    return framework.flag("own_cuda") || std::ranges::any_of(requirement.extras, [&](const std::string& extra) {
               return matches_any(framework.texts("own_cuda_extras"), extra);
           });
}

const std::vector<Version>& python_series() {
    static const auto all = [] {
        constexpr std::uint32_t common = 12;
        constexpr std::uint32_t newest = 20;
        std::vector<Version> series;
        for (std::uint32_t minor = common; minor >= 3; --minor) series.push_back({3, minor});
        for (std::uint32_t minor = common + 1; minor <= newest; ++minor) series.push_back({3, minor});
        series.push_back({2, 7});
        return series;
    }();
    return all;
}

}  // namespace cudaenv
