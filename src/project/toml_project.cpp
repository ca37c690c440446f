#include "project/readers.hpp"

#include <set>

namespace cudaenv {
namespace {

void for_each_member(const Value& table, const std::function<void(const std::string&, const Value&)>& visit) {
    // A name is copied into everything below it.
    constexpr std::size_t longest_name = 200;
    for (std::size_t at = 0; at < table.keys().size(); ++at)
        visit(table.keys()[at].substr(0, longest_name), table.items()[at]);
}

std::string marker_in(const Value& details) {
    Strings parts;
    for (const char* key : {"marker", "markers"}) {
        if (!text_of(details[key]).empty()) parts.push_back("(" + text_of(details[key]) + ")");
    }
    if (details.has("platform")) parts.push_back(fmt::format("sys_platform == '{}'", text_of(details["platform"])));
    for (const std::string key : {"sys_platform", "os_name", "platform_system", "platform_machine", "python_version"}) {
        if (details.has(key)) parts.push_back(key + " " + text_of(details[key]));
    }
    Strings pythons;
    for (const auto& python : parse_loose_range(text_of(details["python"])).value_or(VersionRange()).alternatives()) {
        Strings tests;
        for (const auto& clause : python.clauses)
            tests.push_back(fmt::format("python_full_version {} '{}{}'", clause.comparison, clause.version,
                                        clause.wildcard ? ".*" : ""));
        if (!tests.empty()) pythons.push_back(join(tests, " and "));
    }
    if (!pythons.empty()) parts.push_back("(" + join(pythons, " or ") + ")");
    return join(parts, " and ");
}

// A version that is no text, such as a bare 2.10, must not pass for "any".
bool has_known_shape(const Value& details) {
    static const Strings usual =
        split("url file git path source index workspace extras optional marker markers build channel", ' ');
    const Value& version = holds(details.keys(), "version") ? details["version"] : details;
    return version.kind() == Value::Kind::text ||
           (&version == &details && std::ranges::find_first_of(details.keys(), usual) != details.keys().end());
}

bool is_true(const Value& value) {
    return value.kind() == Value::Kind::flag && value.as_flag();
}

// pixi's system-requirements name the driver's CUDA, and conda's packages run on any driver of their major.
Statement driver_limit(const Value& cuda) {
    const Version major = Version::leading(text_of(cuda)).first(1);
    Statement limit =
        statement_from(fmt::format("cuda-version<={}", major.empty() ? major : end_of(major)), cuda.line());
    limit.requirement.text = unreadable_value("system-requirements cuda", cuda).requirement.text;
    return limit;
}

class TomlProject {
public:
    explicit TomlProject(const Value& document) {
        const Value& tool = document["tool"];
        for (const Value* list : {&document["index"], &tool["uv"]["index"], &tool["poetry"]["source"],
                                  &tool["pdm"]["source"], &document["source"]})
            read_indexes(*list);
        for_each_member(tool["poetry"]["extras"], [&](const std::string& extra, const Value& names) {
            for (const auto& name : names.items()) extra_of_.try_emplace(normal_name(text_of(name)), extra);
        });
        for (const Value* python : {&document["project"]["requires-python"], &document["requires"]["python_version"],
                                    &document["requires"]["python_full_version"]})
            if (!python->is_null()) add_entry("python", *python, {});
        read(document, "project.dependencies project.optional-dependencies.* dependency-groups.*", {});
        read(document, "build-system.requires tool.uv.sources", {Kind::constraint});
        read(tool, "poetry.dependencies poetry.group.*.dependencies pdm.dev-dependencies.*", {});
        read(tool, "poetry.dev-dependencies uv.dev-dependencies hatch.envs.default.dependencies", {.group = "dev"});
        read(tool, "pdm.resolution.overrides", {Kind::replacement});
        read(tool["setuptools"]["dynamic"], "dependencies.file optional-dependencies.*.file", {Kind::include});
        // The settings of uv.toml and pixi.toml stand at the top.
        for (const Value* uv : {&document, &document["pip"], &tool["uv"], &tool["uv"]["pip"]}) read_settings(*uv, {});
        for (const Value* pixi : {&document, &tool["pixi"]}) read_pixi(*pixi);
        // In a Pipfile, any table that has no other use is a group.
        for_each_member(document, [&](const std::string& name, const Value& table) {
            if (matches_pattern("*packages", name) ||
                (document.has("packages") && !holds(Strings{"source", "requires", "scripts", "pipenv"}, name)))
                add_all(table, {.group = name == "packages" ? "" : std::string(before(name, "-packages"))});
        });
    }

    Statements statements() {
        Statements all = found_.take();
        std::ranges::stable_sort(all, {}, &Statement::line);
        return all;
    }

private:
    using Kind = Statement::Kind;

    // `like` gives the group, a marker, whether it is conda's, and the kind that a requirement becomes.
    void add(Statement statement, const Statement& like) {
        if (statement.kind == Kind::requirement) statement.kind = like.kind;
        statement.group = normal_name(like.group);
        statement.from_conda = like.from_conda;
        found_.add(under_marker(statement, like.requirement.marker));
    }

    // Blanks separate the `paths`. A * in one stands for the name of each group.
    void read(const Value& table, std::string_view paths, const Statement& like) {
        for (const auto& path : split(paths, ' ')) {
            const Value* value = &table;
            for (const auto& key : split(before(path, ".*"), '.')) value = key.empty() ? value : &(*value)[key];
            const auto read_group = [&](const std::string& name, const Value& group) {
                read(group, after(path, ".*"), {.kind = like.kind, .group = name == "main" ? "" : name});
            };
            contains(path, ".*") ? for_each_member(*value, read_group) : add_all(*value, like);
        }
    }

    // A table by packages' names, or a list of requirements or files.
    void add_all(const Value& all, const Statement& like) {
        for_each_member(all, [&](const std::string& name, const Value& entry) {
            if (entry.is_null()) add_entry(name, entry, like);
            for (const Value* details : each_of(entry)) add_entry(name, *details, like);
        });
        if (all.kind() == Value::Kind::object) return;
        for (const Value* item : each_of(all)) {
            const std::string text = text_of(*item);
            add(text.empty()                 ? unreadable_value("", *item)
                : like.kind == Kind::include ? statement_about(like.kind, text, item->line())
                                             : statement_from(text, item->line()),
                like);
        }
    }

    // uv's and pixi's, which are named as pip's options are. An address may stand in a table.
    void read_settings(const Value& settings, const Statement& like) {
        read(settings, "constraint-dependencies", {Kind::constraint});
        read(settings, "override-dependencies dependency-overrides",
             {Kind::replacement, like.requirement, 0, like.group});
        for (const auto& key : split("index-url extra-index-url extra-index-urls find-links torch-backend", ' ')) {
            for (const Value* item : each_of(settings[key])) {
                const std::string value = text_of(*item) + text_of((*item)["url"]) + text_of((*item)["path"]);
                add(value.empty() ? unreadable_value(key, *item)
                                  : read_pip_arguments({"--" + key, value}, item->line()).at(0),
                    like);
            }
        }
    }

    void add_channel(const Value& channel, const Statement& like) {
        for (const auto& statement : read_conda_channel(text_of(channel) + text_of(channel["channel"]), channel.line()))
            add(statement, like);
    }

    // Such as torch = "^2.1", or torch = { version = "2.1", source = "pytorch" }.
    void add_entry(const std::string& name, const Value& details, Statement like) {
        if (!has_known_shape(details)) return add(unreadable_value(name, details), like);
        const std::string version = text_of(details.has("version") ? details["version"] : details);
        std::string address = contains(version, "://") ? version : "";
        for (const char* key : {"url", "file", "git", "path"}) address += text_of(details[key]);
        if (is_true(details["optional"]))
            like.group = extra_of_.try_emplace(normal_name(name), "optional").first->second;
        if (details.has("extra") || details.has("group"))
            like.group = text_of(details[details.has("extra") ? "extra" : "group"]);
        like = under_marker(like, marker_in(details));
        Statement statement = statement_from(name + " " + version, details.line(), [&](std::string_view) {
            return address.empty() ? requirement_of(name, version) : parse_requirement(name + " @ " + address);
        });
        if (like.from_conda && !details.has("git") && !details.has("path"))
            statement = conda_statement(address.empty() ? name + " " + version : address, details.line());
        for (const auto& extra : details["extras"].items())
            statement.requirement.extras.push_back(normal_name(text_of(extra)));
        if (details.has("build")) statement.requirement.range.local = text_of(details["build"]);
        add(statement, like);
        add_channel(details["channel"], like);
        const std::string named = text_of(details["source"]) + text_of(details["index"]);
        if (named.empty() || lower(named) == "pypi") return;
        Statement index =
            statement_about(Kind::index, contains(named, "/") ? named : indexes_.get(named), details.line());
        index.requirement.package = normal_name(name);
        add(index.requirement.address.empty() ? unreadable("index " + named, details.line()) : index, like);
    }

    void read_indexes(const Value& list) {
        for (const Value* each : each_of(list)) {
            const Value& index = *each;
            const std::string& address = indexes_[text_of(index["name"])] = text_of(index["url"]);
            const Kind kind = is_true(index["default"]) ? Kind::only_index : Kind::index;
            if (text_of(index["priority"]) != "explicit" && !is_true(index["explicit"]))
                add(address.empty() ? unreadable_value("index", index)
                                    : statement_about(kind, address, index["url"].line()),
                    {});
        }
    }

    void read_pixi_tables(const Value& tables, const Statement& like) {
        const Statement conda{.requirement = like.requirement, .group = like.group, .from_conda = true};
        read(tables, "pypi-dependencies", like);
        read(tables, "dependencies host-dependencies build-dependencies", conda);
        for (const Value* part : {&tables, &tables["project"], &tables["workspace"]}) {
            read_settings((*part)["pypi-options"], like);
            for (const auto& channel : (*part)["channels"].items()) add_channel(channel, conda);
        }
        if (holds(tables["system-requirements"].keys(), "cuda"))
            add(driver_limit(tables["system-requirements"]["cuda"]), {Kind::constraint, {}, 0, like.group, true});
        for_each_member(tables["target"], [&](const std::string& target, const Value& own) {
            read_pixi_tables(own, under_marker(like, marker_of_platform(target)));
        });
    }

    void read_pixi(const Value& pixi) {
        read_pixi_tables(pixi, {});
        const Value& usual = pixi["environments"]["default"];
        std::set<std::string> usual_features;
        for (const auto& name : (usual.has("features") ? usual["features"] : usual).items())
            usual_features.insert(lower(text_of(name)));
        for_each_member(pixi["feature"], [&](const std::string& name, const Value& tables) {
            read_pixi_tables(tables, {.group = usual_features.contains(name) ? "" : name});
        });
    }

    Found found_;
    ByName<std::string> indexes_;
    std::map<std::string, std::string> extra_of_;
};

}  // namespace

Statements read_toml_project(std::string_view text, const std::string& file) {
    return TomlProject(parse_toml(text, file, OtherScalars::ignored)).statements();
}

}  // namespace cudaenv
