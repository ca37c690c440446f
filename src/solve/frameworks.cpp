#include "solve/frameworks.hpp"

#include "platform/host.hpp"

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

const Value* find_other_build(const Knowledge& knowledge, const std::string& package) {
    for (const auto& row : knowledge.rows("frameworks", "other_build")) {
        if (row.text("package") == package) return &row;
    }
    return nullptr;
}

std::string known_packages(const Knowledge& knowledge) {
    return "it knows " + join(knowledge.texts("frameworks", "framework", "packages"), ", ") +
           "; for anything else, `cudaenv inspect` reads the files";
}

std::string processor_of(const std::string& platform) {
    const std::string name = platform.empty() ? host_architecture() : std::string(after(platform, "-"));
    return name == "sbsa" || name == "arm64" ? "aarch64" : name;
}

Rows rows_about(const Knowledge& knowledge, const std::string& table, const std::string& name) {
    Rows rows;
    for (const auto& row : knowledge.rows("frameworks", table)) {
        if (same_ignoring_case(row.text(row.has("package") && !row.has("framework") ? "package" : "framework"), name))
            rows.push_back(&row);
    }
    return rows;
}

Rows rows_about(const Knowledge& knowledge, const std::string& table, const std::string& name,
                const std::string& platform) {
    const std::string system = system_of(platform).name;
    const std::string processor = processor_of(platform);
    Rows rows = rows_about(knowledge, table, name);
    std::erase_if(rows, [&](const Value* row) {
        return row->text_or("system", system) != system || row->text_or("processor", processor) != processor;
    });
    return rows;
}

bool covers_release(const Value& row, const Version& release) {
    return row_covers(row, padded(release));
}

const Value* first_covering(const Rows& rows, const Version& release) {
    const auto found = std::ranges::find_if(rows, [&](const Value* row) { return covers_release(*row, release); });
    return found == rows.end() ? nullptr : *found;
}

Rows newest_builds(const Knowledge& knowledge, const std::string& framework) {
    Rows builds = rows_about(knowledge, "framework_build", framework);
    Version newest;
    for (const Value* row : builds) newest = std::max(newest, version_in(*row, "to"));
    std::erase_if(builds, [&](const Value* row) { return !covers_release(*row, newest); });
    return builds;
}

bool plain_wheel_is_cpu(const Knowledge& knowledge, const std::string& framework, const std::string& platform,
                        const Version& release) {
    return std::ranges::any_of(rows_about(knowledge, "framework_note", framework, platform), [&](const Value* note) {
        return note->flag("plain_is_cpu") && covers_release(*note, release);
    });
}

std::string pip_name_for(const std::string& pattern, const Version& cuda) {
    return replace_all(replace_all(pattern, "{major}", std::to_string(cuda[0])), "{minor}", std::to_string(cuda[1]));
}

Releases listed_releases(const Rows& rows) {
    Releases releases;
    for (const Value* row : rows) releases.insert(version_in(*row, "version"));
    return releases;
}

Version real_release(const Releases& listed, const Version& release) {
    const auto found = listed.lower_bound(padded(release));
    return found == listed.end() ? Version() : *found;
}

bool is_known_release(const Rows& builds, const Releases& listed, const Version& release) {
    const Value* row = first_covering(builds, release);
    if (row == nullptr) return false;
    if (padded(real_release(listed, release)) == padded(release)) return true;
    const Version to = version_in(*row, "to");
    const Version last = real_release(listed, to.size() > 2 ? Version{to[0], to[1], to[2], last_release} : end_of(to));
    return last.empty() || !covers_release(*row, last);
}

Rows dependent_rows(const Knowledge& knowledge, const std::string& package) {
    Rows rows;
    for (const auto& row : knowledge.rows("packages", "dependent")) {
        if (row.text("package") == package) rows.push_back(&row);
    }
    return rows;
}

Version release_in(const Value& row, const char* key) {
    const auto range = parse_pip_range("==" + row.text_or(key));
    return range ? range->with_posts().first_named() : version_in(row, key);
}

const Value* dependent_covering(const Rows& rows, const Version& release) {
    const auto found = std::ranges::find_if(rows, [&](const Value* row) {
        const Version to = release_in(*row, "to");
        return padded(release) >= padded(release_in(*row, "from")) &&
               (to.empty() || padded(release) <= padded(end_of(to)));
    });
    return found == rows.end() ? nullptr : *found;
}

VersionRange framework_range(const Value& dependent) {
    return parse_pip_range(dependent.text_or("needs")).value_or(VersionRange());
}

VersionRange builds_served_from_users_index(const Value& spelling) {
    return parse_pip_range(spelling.text_or("plain_serves", "<0")).value_or(VersionRange());
}

bool pins_unknown_framework(const Knowledge& knowledge, const std::string& package, const Version& release) {
    const Rows rows = dependent_rows(knowledge, package);
    return std::ranges::any_of(rows, [](const Value* row) { return row->text_or("needs").starts_with("=="); }) &&
           std::ranges::all_of(rows, [&](const Value* row) { return release > release_in(*row, "to"); });
}

bool asks_for_own_cuda(const Value& framework, const Requirement& requirement) {
    return framework.flag("own_cuda") || std::ranges::any_of(requirement.extras, [&](const std::string& extra) {
               return matches_any(framework.texts("own_cuda_extras"), extra);
           });
}

VersionRange pythons_in(const Value& row, std::uint32_t more) {
    const Version last = version_in(row, "last_python");
    const VersionRange range =
        between(version_in(row, "least_python"), last.empty() ? last : Version{last[0], last[1] + more});
    return row.flag("python_2") ? range.or_else(whole_series({2, 7})) : range;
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
