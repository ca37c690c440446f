#include "project/readers.hpp"

namespace cudaenv {
namespace {

// The key of the condition is each tool's own. Poetry may give one for each group.
std::string marker_of_locked(const Value& package) {
    if (package.has("platform")) return marker_of_platform(text_of(package["platform"]));
    Strings markers;
    for (const char* key : {"resolution-markers", "markers", "marker"}) {
        if (!text_of(package[key]).empty()) markers.push_back(text_of(package[key]));
        for (const auto& marker : package[key].items()) markers.push_back(text_of(marker));
    }
    const std::string marker = join(markers, " or ");
    // uv makes up extras of its own for a project whose extras conflict. A pylock.toml counts with all its groups.
    if (package.has("resolution-markers") && contains(marker, "extra")) return "";
    return replace_all(replace_all(marker, " in extras", " != ''"), " in dependency_groups", " != ''");
}

Statement locked(const std::string& name, const Value& package) {
    const Value& source = package.has("version") ? package["version"] : package.has("file") ? package["file"] : package;
    const std::string text = text_of(source);
    const char* sign = text.empty() || text.starts_with('=') ? "" : package.has("version") ? "==" : " @ ";
    return under_marker(statement_from(name + sign + text, source.line()), marker_of_locked(package));
}

// Nearly all of a lock is lists of files and dependencies, one table to a line. Those lines are left empty.
std::string without_listed_tables(std::string_view text) {
    std::string kept;
    for (; !text.empty(); text = after(text, "\n")) {
        const std::string_view line = before(text, "\n");
        if (!trim(line).starts_with('{') || !trim(line).ends_with("},")) kept += line;
        kept += '\n';
    }
    return kept;
}

// The keys at depth 1 are the names of Pipenv's packages.
bool is_read_from_lock(const std::string& key, int depth) {
    static const Strings of_package{"name",    "version",  "conda",   "url", "kind",
                                    "manager", "platform", "markers", "file"};
    return depth == 0 ? key == "default" || key == "package" || key == "packages"
                      : depth == 1 || holds(of_package, key);
}

}  // namespace

Statements read_toml_lock(std::string_view text, const std::string& file) {
    const Value document = parse_toml(without_listed_tables(text), file, OtherScalars::ignored);
    Found found;
    for (const auto& package : document[document.has("package") ? "package" : "packages"].items())
        found.add(locked(text_of(package["name"]), package));
    return found.take();
}

Statements read_yaml_lock(std::string_view text, const std::string& file) {
    const Value document = parse_yaml(text, file, is_read_from_lock);
    Found found;
    const Value& of_pipenv = document["default"];
    for (std::size_t at = 0; at < of_pipenv.keys().size(); ++at)
        found.add(locked(of_pipenv.keys()[at], of_pipenv.items()[at]));
    for (const auto& package : document[document.has("package") ? "package" : "packages"].items()) {
        if (package.has("conda") || text_of(package["kind"]) == "conda" || text_of(package["manager"]) == "conda") {
            const Value& address = package[package.has("conda") ? "conda" : "url"];
            found.add(conda_statement(text_of(address), address.line()));
        } else {
            found.add(locked(text_of(package["name"]), package));
        }
    }
    return found.take();
}

}  // namespace cudaenv
