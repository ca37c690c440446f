#include "project/readers.hpp"

namespace cudaenv {
namespace {

Statement locked(const std::string& name, const std::string& version, std::size_t line) {
    return statement_from(name + (version.starts_with('=') ? "" : "==") + version, line);
}

// Such as .../linux-64/pytorch-2.2.0-py3.10_cuda11.8_0.tar.bz2.
Statement locked_conda_package(const std::string& address, std::size_t line) {
    const Strings folders = split(address, '/');
    Strings parts = split(folders.back(), '-');
    const std::string platform = folders.size() > 1 ? folders[folders.size() - 2] : "";
    if (parts.size() < 3) return statement_about(Statement::Kind::unreadable, address, line);
    const std::string version_and_build =
        fmt::format("={}={}", parts[parts.size() - 2], before(before(parts.back(), ".conda"), ".tar"));
    parts.resize(parts.size() - 2);
    Statement statement = conda_statement(join(parts, "-") + version_and_build, line);
    if (platform != "noarch") statement.requirement.marker = marker_of_platform(platform);
    return statement;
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
    static const Strings of_package{"name", "version", "conda", "url", "kind", "manager"};
    return depth == 0 ? key == "default" || key == "package" || key == "packages"
                      : depth == 1 || holds(of_package, key);
}

}  // namespace

Statements read_toml_lock(std::string_view text, const std::string& file) {
    const Value document = parse_toml(without_listed_tables(text), file, OtherScalars::ignored);
    Found found;
    for (const auto& package : document[document.has("package") ? "package" : "packages"].items()) {
        if (!package.has("version")) continue;
        Statement statement = locked(text_of(package["name"]), text_of(package["version"]), package["version"].line());
        Strings markers;
        for (const auto& marker : package["resolution-markers"].items()) markers.push_back("(" + text_of(marker) + ")");
        // uv makes up extras of its own for a project whose extras conflict.
        if (const std::string marker = join(markers, " or "); !contains(marker, "extra"))
            statement.requirement.marker = marker;
        found.add(std::move(statement));
    }
    return found.take();
}

Statements read_yaml_lock(std::string_view text, const std::string& file) {
    const Value document = parse_yaml(text, file, is_read_from_lock);
    Found found;
    const Value& of_pipenv = document["default"];
    for (std::size_t at = 0; at < of_pipenv.keys().size(); ++at) {
        const Value& version = of_pipenv.items()[at]["version"];
        if (!version.is_null()) found.add(locked(of_pipenv.keys()[at], text_of(version), version.line()));
    }
    for (const auto& package : document[document.has("package") ? "package" : "packages"].items()) {
        if (package.has("conda") || text_of(package["kind"]) == "conda" || text_of(package["manager"]) == "conda") {
            const Value& address = package[package.has("conda") ? "conda" : "url"];
            found.add(locked_conda_package(text_of(address), address.line()));
        } else if (package.has("version")) {
            found.add(locked(text_of(package["name"]), text_of(package["version"]), package["version"].line()));
        }
    }
    return found.take();
}

}  // namespace cudaenv
