#include "project/readers.hpp"

#include <set>

namespace cudaenv {
namespace {

// A lone value counts as a list of one.
std::vector<const Value*> each_of(const Value& value) {
    std::vector<const Value*> items;
    if (value.kind() != Value::Kind::list) return {&value};
    for (const auto& item : value.items()) items.push_back(&item);
    return items;
}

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
    if (details.has("sys_platform")) parts.push_back("sys_platform " + text_of(details["sys_platform"]));
    const VersionRange python = parse_loose_range(text_of(details["python"])).value_or(VersionRange());
    for (const auto& clause : python.clauses)
        parts.push_back(fmt::format("python_full_version {} '{}{}'", clause.comparison, clause.version,
                                    clause.wildcard ? ".*" : ""));
    return join(parts, " and ");
}

class TomlProject {
public:
    explicit TomlProject(const Value& document) {
        const Value& tool = document["tool"];
        for (const Value* list :
             {&tool["uv"]["index"], &tool["poetry"]["source"], &tool["pdm"]["source"], &document["source"]})
            read_indexes(*list);
        read_standard(document);
        read_uv(tool["uv"]);
        read_poetry(tool["poetry"]);
        add_table(document["packages"], {});
        add_table(document["dev-packages"], {.group = "dev"});
        add_python(document["requires"]["python_version"]);
        read_pixi(document);
        read_pixi(tool["pixi"]);
    }

    Statements statements() {
        Statements all = found_.take();
        std::ranges::stable_sort(all, {}, &Statement::line);
        return all;
    }

private:
    // `like` gives the group, the marker and whether it is conda's.
    void add(Statement statement, const Statement& like) {
        statement.group = normal_name(like.group);
        statement.from_conda = like.from_conda;
        if (statement.requirement.marker.empty()) statement.requirement.marker = like.requirement.marker;
        found_.add(std::move(statement));
    }

    void add_list(const Value& list, const Statement& like) {
        for (const auto& item : list.items()) {
            if (item.kind() != Value::Kind::text) continue;
            Statement statement = statement_from(item.as_text(), item.line());
            if (statement.kind == Statement::Kind::requirement) statement.kind = like.kind;
            add(statement, like);
        }
    }

    void add_python(const Value& version) {
        if (version.kind() == Value::Kind::text) add_entry("python", version, {});
    }

    void add_index(const std::string& package, const std::string& address, std::size_t line, const Statement& like) {
        if (address.empty()) return;
        Statement index = statement_about(Statement::Kind::index, address, line);
        index.requirement.package = normal_name(package);
        add(index, like);
    }

    // Such as torch = "^2.1", or torch = { version = "2.1", source = "pytorch" }.
    void add_entry(const std::string& name, const Value& details, Statement like) {
        const std::string version = text_of(details.has("version") ? details["version"] : details);
        const std::string address =
            text_of(details["url"]) + text_of(details["file"]) + text_of(details["git"]) + text_of(details["path"]);
        if (const std::string marker = marker_in(details); !marker.empty()) like.requirement.marker = marker;
        if (!text_of(details["extra"]).empty()) like.group = text_of(details["extra"]);
        if (!text_of(details["group"]).empty()) like.group = text_of(details["group"]);
        Statement statement = statement_from(name + " " + version, details.line(), [&](std::string_view) {
            return address.empty() ? requirement_of(name, version) : parse_requirement(name + " @ " + address);
        });
        for (const auto& extra : details["extras"].items())
            statement.requirement.extras.push_back(normal_name(text_of(extra)));
        if (details.has("build")) statement.requirement.range.local = text_of(details["build"]);
        if (statement.kind == Statement::Kind::requirement) statement.kind = like.kind;
        add(statement, like);
        const std::string index = text_of(details["source"]) + text_of(details["index"]);
        add_index(name, contains(index, "/") ? index : indexes_[lower(index)], details.line(), like);
    }

    void add_table(const Value& table, const Statement& like) {
        for_each_member(table, [&](const std::string& name, const Value& entry) {
            for (const Value* details : each_of(entry)) {
                Statement own = like;
                const Value& optional = (*details)["optional"];
                if (optional.kind() == Value::Kind::flag && optional.as_flag())
                    own.group = extra_of_.contains(normal_name(name)) ? extra_of_[normal_name(name)] : "optional";
                add_entry(name, *details, own);
            }
        });
    }

    void read_indexes(const Value& list) {
        for (const auto& index : list.items()) {
            indexes_[lower(text_of(index["name"]))] = text_of(index["url"]);
            const bool is_explicit = text_of(index["priority"]) == "explicit" ||
                                     (index["explicit"].kind() == Value::Kind::flag && index.flag("explicit"));
            if (!is_explicit) add_index("", text_of(index["url"]), index["url"].line(), {});
        }
    }

    void read_standard(const Value& document) {
        const Value& project = document["project"];
        add_python(project["requires-python"]);
        add_list(project["dependencies"], {});
        add_list(document["build-system"]["requires"], {.kind = Statement::Kind::constraint});
        for (const Value* groups : {&project["optional-dependencies"], &document["dependency-groups"]})
            for_each_member(*groups,
                            [&](const std::string& name, const Value& list) { add_list(list, {.group = name}); });
    }

    void read_uv(const Value& uv) {
        for (const char* key : {"constraint-dependencies", "override-dependencies"})
            add_list(uv[key], {.kind = Statement::Kind::constraint});
        for (const char* key : {"index-url", "extra-index-url", "find-links"}) {
            for (const Value* address : each_of(uv[key])) add_index("", text_of(*address), address->line(), {});
        }
        add_table(uv["sources"], {.kind = Statement::Kind::constraint});
    }

    void read_poetry(const Value& poetry) {
        for_each_member(poetry["extras"], [&](const std::string& extra, const Value& names) {
            for (const auto& name : names.items()) extra_of_.try_emplace(normal_name(text_of(name)), extra);
        });
        add_table(poetry["dependencies"], {});
        add_table(poetry["dev-dependencies"], {.group = "dev"});
        for_each_member(poetry["group"], [&](const std::string& name, const Value& group) {
            add_table(group["dependencies"], {.group = name == "main" ? "" : name});
        });
    }

    void read_pixi_tables(const Value& tables, Statement like) {
        add_table(tables["pypi-dependencies"], like);
        for (const auto& address : tables["pypi-options"]["extra-index-urls"].items())
            add_index("", text_of(address), address.line(), like);
        like.from_conda = true;
        add_table(tables["dependencies"], like);
        for (const Value* channels :
             {&tables["channels"], &tables["project"]["channels"], &tables["workspace"]["channels"]}) {
            for (const auto& channel : channels->items()) {
                for (const auto& statement : read_conda_channel(text_of(channel), channel.line())) add(statement, like);
            }
        }
        for_each_member(tables["target"], [&](const std::string& target, const Value& own) {
            like.requirement.marker = marker_of_platform(target);
            read_pixi_tables(own, {.requirement = like.requirement, .group = like.group});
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
    std::map<std::string, std::string> indexes_;
    std::map<std::string, std::string> extra_of_;
};

}  // namespace

Statements read_toml_project(std::string_view text, const std::string& file) {
    return TomlProject(parse_toml(text, file, OtherScalars::ignored)).statements();
}

}  // namespace cudaenv
