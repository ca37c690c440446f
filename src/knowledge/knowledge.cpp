#include "knowledge/knowledge.hpp"

#include "platform/files.hpp"
#include "util/embedded.hpp"

namespace cudaenv {
namespace {

Version as_version(const Value& value) {
    const auto version = Version::parse(trim(value.as_text()));
    if (!version) throw value.mistake(fmt::format("'{}' is not a version such as 12.4", value.as_text()));
    return *version;
}

}  // namespace

Paths Knowledge::extra_paths() const {
    Paths paths;
    for (const auto& folder : extra_folders_) {
        paths.push_back(folder);
        append(paths, find_paths(folder, "*.toml"));
    }
    return paths;
}

const Value& Knowledge::document(const std::string& name) const {
    auto found = documents_.find(name);
    if (found == documents_.end()) {
        const bool built_in = name.starts_with("registry/");
        const std::string text = built_in ? std::string(embedded_file(name)) : read_file(name).value_or("");
        found = documents_.emplace(name, parse_toml(text, name)).first;
    }
    return found->second;
}

const std::vector<Value>& Knowledge::rows(const std::string& topic, const std::string& table) const {
    if (const auto found = tables_.find(table); found != tables_.end()) return found->second;
    std::vector<Value> all;
    for (const auto& path : extra_paths()) {
        if (is_file(path)) append(all, document(path.string()).rows(table));
    }
    append(all, document("registry/" + topic + ".toml").rows(table));
    return tables_.emplace(table, std::move(all)).first->second;
}

Strings Knowledge::texts(const std::string& topic, const std::string& table, std::string_view key) const {
    Strings all;
    for (const auto& row : rows(topic, table)) append(all, row.texts(key));
    return all;
}

Version version_in(const Value& row, std::string_view key) {
    return row.has(key) ? as_version(row[key]) : Version();
}

std::vector<Version> versions_in(const Value& row, std::string_view key) {
    std::vector<Version> versions;
    for (const auto& item : row.rows(key)) versions.push_back(as_version(item));
    return versions;
}

bool row_covers(const Value& row, const Version& version) {
    return version.within(version_in(row, "from"), version_in(row, "to"));
}

}  // namespace cudaenv
