#include "project/readers.hpp"
#include "util/secrets.hpp"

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
    for (const auto& alternative : split(text_of(details["python"]), '|')) {
        const VersionRange python = parse_loose_range(alternative).value_or(VersionRange());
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
    if (major.empty()) return unreadable_value("system-requirements cuda", cuda);
    Statement limit = statement_from(fmt::format("cuda-version<={}", end_of(major)), cuda.line());
    limit.requirement.text = "system-requirements cuda " + excerpt(text_of(cuda));
    if (limit.kind == Statement::Kind::requirement) limit.kind = Statement::Kind::constraint;
    return limit;
}

class TomlProject {
public:
    explicit TomlProject(const Value& document) {
        const Value& tool = document["tool"];
        for (const Value* list : {&document["index"], &tool["uv"]["index"], &tool["poetry"]["source"],
                                  &tool["pdm"]["source"], &document["source"]})
            read_indexes(*list);
        read_standard(document);
        // Those of uv.toml and pixi.toml stand at the top.
        for (const Value* uv : {&document, &document["pip"], &tool["uv"], &tool["uv"]["pip"]}) read_uv(*uv);
        for (const Value* pixi : {&document, &tool["pixi"]}) read_pixi(*pixi);
        read_poetry(tool["poetry"]);
        add_table(tool["pdm"]["resolution"]["overrides"], {.kind = Statement::Kind::replacement});
        if (document.has("packages")) read_pipfile(document);
    }

    Statements statements() {
        Statements all = found_.take();
        std::ranges::stable_sort(all, {}, &Statement::line);
        return all;
    }

private:
    // `like` gives the group, a marker, whether it is conda's, and the kind that a requirement becomes.
    void add(Statement statement, const Statement& like) {
        if (statement.kind == Statement::Kind::requirement) statement.kind = like.kind;
        statement.group = normal_name(like.group);
        statement.from_conda = like.from_conda;
        found_.add(under_marker(statement, like.requirement.marker));
    }

    void add_list(const Value& list, const Statement& like) {
        for (const Value* item : each_of(list)) {
            const bool is_text = item->kind() == Value::Kind::text;
            if (!item->has("file"))
                add(is_text ? statement_from(item->as_text(), item->line()) : unreadable_value("", *item), like);
            for (const Value* file : each_of((*item)["file"]))
                add(statement_about(Statement::Kind::include, text_of(*file), file->line()), like);
        }
    }

    void add_python(const Value& version) {
        if (version.kind() == Value::Kind::text) add_entry("python", version, {});
    }

    // Settings that are named as pip's and uv's options are. A value may be a table with the address.
    void add_options(const Value& settings, const Statement& like) {
        for (const std::string key :
             {"index-url", "extra-index-url", "extra-index-urls", "find-links", "torch-backend"}) {
            for (const Value* item : each_of(settings[key])) {
                const std::string value = text_of(*item) + text_of((*item)["url"]) + text_of((*item)["path"]);
                if (value.empty()) add(unreadable_value(key, *item), like);
                for (const auto& statement : read_pip_arguments({"--" + key, value}, item->line()))
                    add(statement, like);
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
        for (const char* key : {"extra", "group"}) {
            if (details.has(key)) like.group = text_of(details[key]);
        }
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
        if (!contains(named, "/") && !indexes_.contains(named))
            return add(unreadable("index " + named, details.line()), like);
        Statement index =
            statement_about(Statement::Kind::index, contains(named, "/") ? named : indexes_[named], details.line());
        index.requirement.package = normal_name(name);
        add(index, like);
    }

    void add_table(const Value& table, const Statement& like) {
        if (table.kind() != Value::Kind::object) return add_list(table, like);
        for_each_member(table, [&](const std::string& name, const Value& entry) {
            Statement own = like;
            if (entry.is_null()) add(unreadable_value(name, entry), like);
            for (const Value* details : each_of(entry)) {
                const std::string extra =
                    extra_of_.contains(normal_name(name)) ? extra_of_[normal_name(name)] : "optional";
                own.group = is_true((*details)["optional"]) ? extra : like.group;
                add_entry(name, *details, own);
            }
        });
    }

    void read_indexes(const Value& list) {
        for (const Value* each : each_of(list)) {
            const Value& index = *each;
            const std::string address = text_of(index["url"]);
            if (address.empty()) add(unreadable_value("index", index), {});
            if (address.empty()) continue;
            indexes_[text_of(index["name"])] = address;
            const auto kind = is_true(index["default"]) ? Statement::Kind::only_index : Statement::Kind::index;
            if (text_of(index["priority"]) != "explicit" && !is_true(index["explicit"]))
                add(statement_about(kind, address, index["url"].line()), {});
        }
    }

    void read_standard(const Value& document) {
        const Value& tool = document["tool"];
        add_python(document["project"]["requires-python"]);
        add_list(document["build-system"]["requires"], {.kind = Statement::Kind::constraint});
        const auto add_group = [&](const std::string& name, const Value& list) { add_list(list, {.group = name}); };
        for (const Value* project : {&document["project"], &tool["setuptools"]["dynamic"]}) {
            add_list((*project)["dependencies"], {});
            for_each_member((*project)["optional-dependencies"], add_group);
        }
        for_each_member(document["dependency-groups"], add_group);
        for_each_member(tool["pdm"]["dev-dependencies"], add_group);
    }

    void read_uv(const Value& uv) {
        add_list(uv["dev-dependencies"], {.group = "dev"});
        add_list(uv["constraint-dependencies"], {.kind = Statement::Kind::constraint});
        add_list(uv["override-dependencies"], {.kind = Statement::Kind::replacement});
        add_options(uv, {});
        add_table(uv["sources"], {.kind = Statement::Kind::constraint});
    }

    // Any table that Pipenv has no other use for is a group.
    void read_pipfile(const Value& pipfile) {
        add_python(
            pipfile["requires"][pipfile["requires"].has("python_version") ? "python_version" : "python_full_version"]);
        for_each_member(pipfile, [&](const std::string& name, const Value& table) {
            if (!holds(Strings{"source", "requires", "scripts", "pipenv"}, name))
                add_table(table, {.group = name == "packages" ? "" : std::string(before(name, "-packages"))});
        });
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

    void read_pixi_tables(const Value& tables, const Statement& like) {
        const Statement conda{.requirement = like.requirement, .group = like.group, .from_conda = true};
        add_table(tables["pypi-dependencies"], like);
        for (const char* key : {"dependencies", "host-dependencies", "build-dependencies"})
            add_table(tables[key], conda);
        for (const Value* part : {&tables, &tables["project"], &tables["workspace"]}) {
            const Value& options = (*part)["pypi-options"];
            add_options(options, like);
            add_table(options["dependency-overrides"], {Statement::Kind::replacement, like.requirement, 0, like.group});
            for (const auto& channel : (*part)["channels"].items()) add_channel(channel, conda);
        }
        if (holds(tables["system-requirements"].keys(), "cuda"))
            add(driver_limit(tables["system-requirements"]["cuda"]), conda);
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
