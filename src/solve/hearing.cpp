#include "solve/hearing.hpp"

#include "platform/host.hpp"
#include "project/marker.hpp"
#include "solve/builds.hpp"

#include <set>

namespace cudaenv {
namespace {

constexpr std::size_t most_claims = 1'000;
// Of all claims, with those for other systems, which are dropped later.
constexpr std::size_t most_claim_bytes = std::size_t{4} << 20;

Error too_many_claims() {
    return Error(fmt::format("the lines that speak of CUDA or a framework are past the limit of {} lines or {} MiB",
                             most_claims, most_claim_bytes >> 20));
}

bool is_for_elsewhere(const std::string& group, const System& system) {
    Strings others{"mac*", "osx",      "darwin", "apple", "m1",   "jetson*", "l4t",      "doc",
                   "docs", "directml", "dml",    "intel", "ipex", "hip",     "openvino", "nocuda"};
    append(others, system.has_unix_builds ? Strings{"win", "win32", "win64", "windows"} : Strings{"linux", "ubuntu*"});
    const Strings words = split(group, '-');
    return names_other_hardware(group) ||
           std::ranges::any_of(words, [&](const std::string& word) { return matches_any(others, word); });
}

struct ProjectPython {
    Version version{3, 12};      // a common one, unless the project rules it out
    std::optional<Claim> claim;  // the line that sets its ceiling
};

ProjectPython python_of(const Project& project, const System& system) {
    constexpr std::uint32_t newest_minor = 20;
    std::vector<Version> allowed{{2, 7}};
    for (std::uint32_t minor = 3; minor <= newest_minor; ++minor) allowed.push_back({3, minor});
    ProjectPython python;
    for (const auto& file : project.files) {
        for (const auto& statement : file.statements) {
            if (statement.requirement.package != "python" || is_for_elsewhere(statement.group, system)) continue;
            auto left = allowed;
            std::erase_if(left,
                          [&](const Version& series) { return !statement.requirement.range.allows_some_of(series); });
            if (left.empty()) continue;
            if (left.back() != allowed.back())
                python.claim = {.turn = Claim::Turn::last, .statement = statement, .rank = file.kind};
            allowed = left;
        }
    }
    python.version = python.claim ? allowed.back() : std::max(python.version, allowed.front());
    return python;
}

// pip takes only a release that has a wheel for this Python.
void add_python_limits(const Knowledge& knowledge, const ProjectPython& python, Claims& claims) {
    for (const auto& row : knowledge.rows("frameworks", "python_limit")) {
        if (!python.claim || version_in(row, "python") != python.version) continue;
        Claim& claim = claims.emplace_back(*python.claim);
        claim.framework = framework_named(knowledge, row.text("framework"));
        claim.ranges = {{{{.comparison = "<=", .version = end_of(version_in(row, "to"))}}}};
    }
}

bool holds_here(const Claim& claim, const Project& project, const MarkerValues& values, Hearing& hearing) {
    const std::string& marker = claim.statement.requirement.marker;
    try {
        if (contains(marker, "python_") && claim.strength == Claim::Strength::named)
            add_once(hearing.notes,
                     "lines that depend on the Python version are read for Python " + values.at("python_version"));
        return claim.statement.file.empty() || marker_holds(marker, values);
    } catch (const Error& error) {
        if (project.folder.empty()) throw error.at(project.place_of(claim.statement));
        hearing.notes.push_back(fmt::format("{} is left out: {}", project.place_of(claim.statement), error.what()));
        return false;
    }
}

// A lock holds the packages of every group and platform, and does not always say which is for which.
void drop_ambiguous(Claims& claims, const System& system) {
    const bool has_other_builds = std::ranges::any_of(claims, [](const Claim& claim) {
        return claim.about == Claim::About::cpu_only ? claim.framework->flag("index_picks_build")
                                                     : claim.about == Claim::About::build && !claim.ranges.empty();
    });
    std::erase_if(claims, [&](const Claim& claim) {
        return claim.about == Claim::About::build && claim.ranges.empty() &&
               (has_other_builds || holds(claim.framework->texts("plain_is_cpu"), system.name));
    });
    std::map<std::string, std::set<std::string>> spellings;
    const auto key = [](const Claim& claim) {
        return claim.framework == nullptr
                   ? fmt::format("{}", static_cast<int>(claim.about))
                   : claim.statement.requirement.package + fmt::format("{}", static_cast<int>(claim.about));
    };
    const auto series = [](const Claim& claim) {
        return claim.ranges.empty() || claim.ranges.front().clauses.empty()
                   ? ""
                   : claim.ranges.front().clauses.front().version.first(2).text();
    };
    for (const auto& claim : claims) spellings[key(claim)].insert(series(claim));

    std::erase_if(claims, [&](const Claim& claim) {
        return spellings[key(claim)].size() > 1 || claim.about == Claim::About::cpu_only;
    });
}

// As with `--index-url .../whl/cpu` or conda's cpuonly, which hold for the whole file.
void drop_cpu_builds(Claims& claims) {
    std::set<std::pair<const Value*, std::string>> for_cpu;
    const auto key = [](const Claim& claim) { return std::pair(claim.framework, claim.statement.group); };
    for (const auto& claim : claims) {
        const Statement& statement = claim.statement;
        const bool is_a_setting =
            statement.kind != Statement::Kind::requirement || statement.requirement.package == "cpuonly";
        if (claim.about == Claim::About::cpu_only && is_a_setting) for_cpu.insert(key(claim));
    }
    for (const auto& claim : claims) {
        if (claim.about == Claim::About::build) for_cpu.erase(key(claim));
    }
    std::erase_if(claims, [&](const Claim& claim) {
        return claim.about == Claim::About::release && for_cpu.contains(key(claim));
    });
}

// A framework that is only implied counts when none is named, and then only from the best file that has one.
void drop_unused_frameworks(Claims& claims) {
    if (claims.empty()) return;
    const Claim best = *std::ranges::max_element(claims, {}, &Claim::strength);
    std::set<const Value*> used{nullptr};
    for (const auto& claim : claims) {
        const bool is_as_good = claim.strength == best.strength && (best.strength == Claim::Strength::named ||
                                                                    claim.statement.file == best.statement.file);
        // Many projects leave such a framework out of their files, since it must be installed in a way of its own.
        const bool is_installed_apart = claim.strength == Claim::Strength::implied &&
                                        claim.tier() != Claim::Tier::optional_group && claim.rank != FileKind::lock &&
                                        claim.statement.kind != Statement::Kind::constraint &&
                                        brings_own_cuda(*claim.framework, claim.statement.requirement);
        if (claim.strength != Claim::Strength::none && (is_as_good || is_installed_apart)) used.insert(claim.framework);
    }
    std::erase_if(claims, [&](const Claim& claim) {
        return !used.contains(claim.framework) && claim.about != Claim::About::cpu_only;
    });
}

// A sentence says what its author had. That matters only where a later release may not do.
void drop_idle_sentences(Claims& claims) {
    const auto has = [&](Claim::About about) {
        return std::ranges::any_of(
            claims, [&](const Claim& claim) { return claim.about == about && claim.tier() != Claim::Tier::sentence; });
    };
    if (has(Claim::About::compiles) || (!has(Claim::About::release) && !has(Claim::About::cuda))) return;
    std::erase_if(claims, [](const Claim& claim) {
        return claim.tier() == Claim::Tier::sentence &&
               (claim.framework == nullptr || !claim.framework->has("rewritten_in"));
    });
}

// PyTorch goes first: where a project names two frameworks, the other is mostly there for its tools.
auto order_of(const Claim& claim) {
    const bool in_line_order = claim.rank == FileKind::instructions;
    const bool goes_later = !in_line_order && claim.framework != nullptr && !claim.framework->flag("own_cuda");
    const auto turn = in_line_order || claim.turn == Claim::Turn::index ? Claim::Turn::pip_framework : claim.turn;
    return std::tuple(claim.tier() == Claim::Tier::sentence, claim.turn == Claim::Turn::last, claim.tier(), turn,
                      goes_later, !in_line_order && claim.turn == Claim::Turn::index);
}

void tidy_claims_of_file(Claims& claims, FileKind kind, const System& system) {
    if (kind == FileKind::lock) drop_ambiguous(claims, system);
    if (kind != FileKind::instructions) return drop_cpu_builds(claims);
    std::ranges::stable_sort(claims, {},
                             [](const Claim& claim) { return std::pair(claim.statement.line, claim.turn); });
}

}  // namespace

Hearing hear_project(const Knowledge& knowledge, const Project& project, const Groups& groups, const System& system) {
    Hearing hearing{.groups = groups.chosen};
    const ProjectPython python = python_of(project, system);
    const MarkerValues values = marker_values(system, host_architecture(), python.version.text());
    std::size_t bytes = 0;
    for (const auto& file : project.files) {
        Claims claims;
        for (const auto& statement : file.statements) {
            const bool is_optional = !statement.group.empty() && !holds(groups.chosen, statement.group);
            if (is_optional && (!groups.others_count || is_for_elsewhere(statement.group, system))) continue;
            for (auto& claim : claims_in(knowledge, statement, {.rank = file.kind, .is_optional = is_optional})) {
                bytes += sizeof claim + weight_of(statement);
                if (bytes > most_claim_bytes) throw too_many_claims();
                if (holds_here(claim, project, values, hearing)) claims.push_back(std::move(claim));
            }
        }
        tidy_claims_of_file(claims, file.kind, system);
        append(hearing.claims, claims);
        if (hearing.claims.size() > most_claims) throw too_many_claims();
    }
    add_python_limits(knowledge, python, hearing.claims);
    drop_unused_frameworks(hearing.claims);
    drop_idle_sentences(hearing.claims);
    std::ranges::stable_sort(hearing.claims, {}, order_of);
    return hearing;
}

Strings named_groups(const Project& project, const Strings& extras) {
    std::set<std::string> known;
    for (const auto& file : project.files) {
        for (const auto& statement : file.statements) known.insert(statement.group);
    }
    known.erase("");
    Strings groups;
    for (const auto& extra : split(join(extras, ","), ',')) {
        if (extra.empty()) continue;
        groups.push_back(normal_name(extra));
        if (known.contains(groups.back())) continue;
        throw usage_error(
            fmt::format("the project has no optional group '{}'", extra),
            known.empty() ? "leave out --extra" : "write one of " + join({known.begin(), known.end()}, ", "));
    }
    return groups;
}

Strings gpu_groups(const Project& project, const System& system) {
    constexpr std::size_t most_groups = 20;
    Strings groups;
    for (const auto& file : project.files) {
        for (const auto& statement : file.statements) {
            const std::string& group = statement.group;
            const bool is_for_gpu = matches_any({"*gpu*", "*cuda*", "*nvidia*"}, group) || !cuda_in(group).empty();
            if (is_for_gpu && file.kind < FileKind::image && !is_for_elsewhere(group, system) &&
                groups.size() < most_groups)
                add_once(groups, group);
        }
    }
    return groups;
}

}  // namespace cudaenv
