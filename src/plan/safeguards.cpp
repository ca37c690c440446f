#include "plan/safeguards.hpp"

namespace cudaenv {
namespace {

Strings ceilings_for(const Knowledge& knowledge, const Decision& decision, const std::vector<Wanted>& all) {
    Strings ceilings = decision.needs.ceilings;
    for (const auto& row : knowledge.rows("packages", "neighbour_ceiling")) {
        const auto& packages = decision.needs.packages;
        const auto framework = std::ranges::find(packages, row.text("framework"), &ChosenPackage::framework);
        const auto names_it = [&](const Wanted& wanted) {
            return std::ranges::count(wanted.requirements, leading_name(row.text("requirement")), leading_name) > 0;
        };
        if (framework != packages.end() && row_covers(row, Version::leading(framework->version)) &&
            std::ranges::any_of(all, names_it))
            ceilings.push_back(row.text("requirement"));
    }
    return ceilings;
}

Strings kept_requirements(const Knowledge& knowledge, const Decision& decision, const Installation& at,
                          const std::vector<Wanted>& all) {
    Strings kept;
    for (const auto& package : decision.needs.packages) {
        // ==2.4.0 also takes 2.4.0+cpu.
        const bool may_meet_other = at.may_meet_other_builds && !at.is_too_old_for_uv() &&
                                    package.requirement.ends_with("==" + package.version) &&
                                    !contains(package.version, "+");
        if (package.source != ChosenPackage::Source::conda)
            kept.push_back(may_meet_other ? replace_all(package.requirement, "==", "===") : package.requirement);
    }
    for (const auto& ceiling : ceilings_for(knowledge, decision, all)) {
        const auto is_against = [&](const Wanted& wanted) {
            return std::ranges::any_of(wanted.requirements, [&](const std::string& text) {
                return breaks_ceiling(statement_from(text, 0).requirement, ceiling);
            });
        };
        if (std::ranges::none_of(all, is_against)) kept.push_back(ceiling);
    }
    return kept;
}

std::string overrides_for(const Project& project, const Decision& decision, const Fitter& fitter) {
    Strings lines;
    const auto leave_out = [&](const std::string& package) { add_once(lines, package + " ; sys_platform == 'never'"); };
    for (const auto& package : decision.needs.packages) {
        for (const auto& rival : fitter.rivals_of(package.name)) leave_out(rival);
        const auto disagrees = [&](const ProjectFile& file) {
            return file.kind == FileKind::package && std::ranges::any_of(file.statements, [&](const Statement& line) {
                       return line.requirement.package == package.name && fitter.disagrees(line);
                   });
        };
        if (package.source == ChosenPackage::Source::conda) {
            leave_out(package.name);
        } else if (fitter.is_replaced(package.framework) || std::ranges::any_of(project.files, disagrees)) {
            lines.push_back(package.requirement);
        }
    }
    for (const auto& package : decision.needs.idle) leave_out(package);
    return lines.empty() ? "" : join(lines, "\n") + "\n";
}

std::string mended_metadata(const Knowledge& knowledge, const Installation& at, const std::vector<Wanted>& all) {
    std::vector<Value> entries;
    for (const auto& row : knowledge.rows("packages", "mended_metadata")) {
        const auto asks_for_broken = [&](const Wanted& wanted) {
            return std::ranges::any_of(wanted.requirements, [&](const std::string& text) {
                const Requirement asked =
                    leading_name(text) == row.text("package") ? statement_from(text, 0).requirement : Requirement();
                return asked.range.has_ceiling() && asked.range.first_named() <= version_in(row, "fixed_in");
            });
        };
        if (!at.is_too_old_for_uv() && (at.day.empty() || at.day >= row.text("until")) &&
            std::ranges::none_of(all, asks_for_broken))
            continue;
        for (const auto& release : row.texts("releases"))
            entries.push_back(Value::object(
                {{"name", row.text("package")}, {"version", release}, {"requires-dist", row.texts("requires")}}));
    }
    return entries.empty() ? "" : to_toml(Value::object({{"dependency-metadata", Value::list(entries)}}));
}

}  // namespace

Safeguards safeguards_for(const Knowledge& knowledge, const Project& project, const Decision& decision,
                          const Fitter& fitter, const Installation& at, const std::vector<Wanted>& all) {
    return {kept_requirements(knowledge, decision, at, all), overrides_for(project, decision, fitter),
            mended_metadata(knowledge, at, all)};
}

}  // namespace cudaenv
