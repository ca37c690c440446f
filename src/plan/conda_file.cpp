#include "plan/conda_file.hpp"

#include "plan/fitting.hpp"
#include "platform/files.hpp"
#include "project/search.hpp"
#include "solve/frameworks.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

const Requirement* line_on(const Statements& lines, const std::string& package) {
    const auto found =
        std::ranges::find(lines, package, [](const Statement& line) { return line.requirement.package; });
    return found == lines.end() ? nullptr : &found->requirement;
}

Strings additions_for(const Knowledge& knowledge, const Decision& decision, const Statements& lines) {
    Strings specs;
    const auto add_ceiling = [&](const std::string& ceiling) {
        const Requirement* own = line_on(lines, leading_name(ceiling));
        if (own == nullptr || (!own->range.has_ceiling() && !breaks_ceiling(*own, ceiling))) add_once(specs, ceiling);
    };
    for (const auto& package : decision.needs.packages) {
        if (package.source != ChosenPackage::Source::conda || find_framework(knowledge, package.name) == nullptr)
            continue;
        for (const auto& ceiling : decision.needs.ceilings) add_ceiling(ceiling);
        for (const Value& row : knowledge.rows("packages", "conda_addition")) {
            if (row.text("framework") != package.framework || !row_covers(row, Version::leading(package.version)))
                continue;
            if (row.has("requirement")) add_ceiling(row.text("requirement"));
            const Requirement* own = line_on(lines, row.text_or("package"));
            if (own != nullptr && own->range.local.empty())
                specs.push_back(fmt::format("{}=*={}", row.text("package"), row.text("build")));
        }
    }
    return specs;
}

}  // namespace

CondaFile part_conda_file(const Knowledge& knowledge, const Project& project, const Decision& decision,
                          const Path& file, const Version& python) {
    constexpr std::size_t largest = std::size_t{4} << 20;
    const auto real = resolve_within({top_of_project(project.folder, {})}, file);
    const std::string bytes = real ? read_file(*real, largest).value_or("") : "";
    const std::string text = decode_text(bytes);
    const Value document = parse_yaml(text, project.name_of_file(file), [](const std::string& key, int depth) {
        return depth > 0 || key == "dependencies" || key == "channels" || key == "variables";
    });
    CondaFile parted;
    Value dependencies = Value::list();
    Statements lines;
    for (const Value* entry : each_of(document["dependencies"])) {
        if (!entry->has("pip")) dependencies.add(*entry);
        if (!text_of(*entry).empty()) lines.push_back(conda_statement(text_of(*entry), entry->line()));
        for (const Value* item : each_of((*entry)["pip"])) {
            if (parted.pip_lines.empty()) parted.pip_line = item->line();
            parted.pip_lines.push_back(text_of(*item));
        }
    }
    Strings additions = additions_for(knowledge, decision, lines);
    const Requirement* own_python = line_on(lines, "python");
    if (own_python == nullptr || own_python->range.allows({python[0], python[1] + 1}) ||
        own_python->range.allows({python[0], python[1] - 1, last_release}))
        additions.push_back("python=" + python.text());
    if (additions.empty() && parted.pip_lines.empty() && bytes == plain_ascii_forms(text)) return parted;
    for (const auto& spec : additions) dependencies.add(spec);
    Value copy = Value::object({{"dependencies", dependencies}});
    for (const char* key : {"channels", "variables"}) {
        if (document.has(key)) copy.set(key, document[key]);
    }
    // JSON is YAML too.
    parted.text = to_json(copy) + "\n";
    return parted;
}

}  // namespace cudaenv
