#include "solve/built_wheels.hpp"

#include "solve/frameworks.hpp"

namespace cudaenv {
namespace {

const Value* wheel_maker(const Knowledge& knowledge, const Requirement& asked) {
    return row_listing(knowledge.rows("packages", "built_wheels"), asked.package);
}

bool has_asked_release(const Value& row, const Requirement& asked, const Question& question) {
    // A release that was pinned for another PyTorch is seldom on the page.
    if (!row.has("least")) return !asked.range.has_ceiling() || question.with.empty();
    const Version least = version_in(row, "least");
    const Version last = version_in(row, "last");
    return asked.range.allows(least) || asked.range.allows(last) ||
           std::ranges::any_of(asked.range.clauses, [&](const VersionRange::Clause& clause) {
               return padded(clause.version).within(least, last) && asked.range.allows(clause.version);
           });
}

Rows wheel_rows(const Knowledge& knowledge, const Requirement& asked, const Question& question) {
    Rows rows;
    if (!asked.address.empty() || processor_of(question.platform) != "x86_64") return rows;
    const std::string system = question.system().name;
    for (const auto& row : knowledge.rows("packages", "built_wheel")) {
        if (holds(row.texts("packages"), asked.package) && row.text_or("system", system) == system &&
            has_asked_release(row, asked, question))
            rows.push_back(&row);
    }
    return rows;
}

VersionRange builds_in(const Value& row) {
    std::optional<VersionRange> builds;
    for (const auto& cuda : versions_in(row, "builds"))
        builds = builds ? builds->or_else(whole_series(cuda)) : whole_series(cuda);
    return builds.value_or(VersionRange());
}

}  // namespace

bool has_compiled_code(const Knowledge& knowledge, const Requirement& asked, const std::string& day) {
    const Value* maker = wheel_maker(knowledge, asked);
    if (maker == nullptr || !maker->has("compiled_from")) return true;
    const Version first = version_in(*maker, "compiled_from");
    if (asked.range.has_ceiling()) return asked.range.allows_some_of(first);
    return day.empty() || day >= maker->text("date") || asked.range.first_named() >= first;
}

MakersWheels makers_wheels(const Knowledge& knowledge, const Requirement& asked, const Candidate& build,
                           const Question& question) {
    const Value* maker = wheel_maker(knowledge, asked);
    if (maker == nullptr) return {};
    if (!maker->flag("find_links")) return {.page = asked.address.empty() ? maker->text("page") : ""};
    if (std::ranges::none_of(wheel_rows(knowledge, asked, question), [&](const Value* row) {
            return covers_release(*row, build.version) && builds_in(*row).allows_some_of(build.cuda);
        }))
        return {.needs_toolkit = true};
    std::string page = replace_all(maker->text("page"), "{cuda}", pip_name_for("{major}{minor}", build.cuda));
    page = replace_all(page, "{torch}", padded(shown_release(build.version)).first(3).text());
    return {.page = replace_all(page, "{torch_series}", build.version.first(2).text()), .serves_pip = true};
}

std::optional<VersionRange> releases_with_wheels(const Knowledge& knowledge, const Requirement& asked,
                                                 const std::string& day, const Question& question) {
    std::optional<VersionRange> all;
    for (const Value* row : wheel_rows(knowledge, asked, question)) {
        if (!day.empty() && !asked.range.has_ceiling() && row->text_or("date") > day) continue;
        const VersionRange releases = between(version_in(*row, "from"), version_in(*row, "to"));
        // With no page to choose from, pip takes the newest release, and only that one's wheels help.
        if (!wheel_maker(knowledge, asked)->flag("find_links")) return releases;
        all = all ? all->or_else(releases) : releases;
    }
    return all;
}

}  // namespace cudaenv
