#include "core/selection.hpp"

#include <functional>
#include <tuple>

#include "util/error.hpp"

namespace cudaenv {
namespace {

bool is_locked(const Toolkit& toolkit, const Version& locked) {
    return !locked.empty() && toolkit.matches(locked);
}

Error unmet(const Request& request, const std::string& cause, const Fixes& fixes, const Strings& facts = {}) {
    return Error(cause, fixes, facts).within(asked_for_by(request));
}

Error toolkit_not_registered(const Catalog& catalog, const Request& request) {
    const Spec& spec = request.choice.toolkit;
    auto toolkits = catalog.toolkits;
    std::ranges::stable_sort(toolkits, {}, &Toolkit::version);
    Strings names;
    Strings spellings{"latest", "system"};
    for (const auto& toolkit : toolkits) {
        names.push_back(toolkit.name);
        append(spellings, {toolkit.name, toolkit.version.first(2).text()});
    }
    Strings details;
    Fixes fixes;
    // A neighbouring version is another toolkit, not a slip; but 124 is one for 12.4.
    const bool could_be_a_slip = spec.kind == Spec::Kind::name || spec.version[0] > 20;
    if (const auto meant = closest_match(spec.text, spellings); meant && could_be_a_slip) {
        details.push_back(fmt::format("did you mean {}?", *meant));
    } else if (spec.kind != Spec::Kind::name) {
        fixes = {by_running("cudaenv install " + spec.text, "to get it")};
    }
    const std::string cause = spec.kind == Spec::Kind::latest ? "no CUDA toolkit is registered"
                              : spec.kind == Spec::Kind::name ? fmt::format("no toolkit is named '{}'", spec.text)
                                                              : fmt::format("CUDA {} is not registered", spec.text);
    return unmet(request, cause, fixes, details)
        .with_fact("registered", names.empty() ? "none; `cudaenv scan` finds what is installed" : join(names, ", "));
}

void add_companion(const Catalog& catalog, const std::string& name, Selection& selection) {
    const Request& request = selection.request;
    const CompanionSpec spec = request.choice.with.get(name);
    if (spec.none) return;
    auto builds = fitting_builds(catalog, name, selection.toolkit->version);
    // Headers give three fields; file names add a fourth, the build.
    std::erase_if(builds, [&](const Companion* build) { return !build->version.starts_with(spec.version.first(3)); });
    // Unasked, a pasted one is only visible in its own toolkit.
    if (spec.version.empty()) std::erase_if(builds, std::mem_fn(&Companion::is_pasted));
    const auto locked = std::ranges::find_if(builds, [&](const Companion* build) {
        return build->version.starts_with(request.locked_companions.get(name));
    });
    if (!builds.empty()) {
        const Companion& best = locked == builds.end() ? *builds.front() : **locked;
        selection.companions[best.name] = best;
    } else if (!spec.version.empty()) {
        const auto known =
            std::ranges::find_if(catalog.companions, [&](const Companion& build) { return build.is(name); });
        const Companion wanted{known == catalog.companions.end() ? name : known->name, spec.version,
                               selection.toolkit->version.first(2)};
        throw unmet(request, wanted.title() + " is not registered",
                    {by_running(wanted.command_to("install"), "to get it"), by_running(wanted.command_to_add())})
            .with_fact("registered", registered_builds(catalog, name));
    }
}

}  // namespace

Versions Selection::versions() const {
    Versions all;
    for (const auto& [name, companion] : companions) all[name] = companion.version;
    return all;
}

std::string Selection::title() const {
    Strings names;
    for (const auto& [name, companion] : companions) names.push_back(fmt::format("{} {}", name, companion.version));
    return toolkit ? "CUDA " + toolkit->name + (names.empty() ? "" : " with " + join(names, ", ")) : "system";
}

std::vector<const Toolkit*> matching_toolkits(const Catalog& catalog, const Spec& spec, const Version& locked) {
    const auto is_named = [&](const Toolkit& toolkit) { return same_ignoring_case(toolkit.name, spec.text); };
    std::vector<const Toolkit*> found;
    for (const auto& toolkit : catalog.toolkits) {
        const bool by_version = spec.kind == Spec::Kind::version && toolkit.matches(spec.version);
        if (spec.kind == Spec::Kind::latest || by_version || is_named(toolkit)) found.push_back(&toolkit);
    }
    const auto claim = [&](const Toolkit* toolkit) {
        // Without the name, a toolkit that another of its version outranks could never be chosen.
        return std::pair(is_locked(*toolkit, locked), is_named(*toolkit) && spec.version.size() != 2);
    };
    std::ranges::stable_sort(found, std::greater(), [&](const Toolkit* toolkit) {
        return std::tuple(claim(toolkit), !toolkit->in_environment, toolkit->compiler, toolkit->version,
                          !toolkit->from_site);
    });
    // Completeness chooses only within the winner's major.minor, so it never changes which CUDA a project gets.
    const Version series = found.empty() ? Version() : found.front()->version.first(2);
    const auto others = std::stable_partition(
        found.begin(), found.end(), [&](const Toolkit* toolkit) { return toolkit->version.starts_with(series); });
    std::ranges::stable_sort(found.begin(), others, std::greater(), [&](const Toolkit* toolkit) {
        return std::pair(claim(toolkit), toolkit->completeness());
    });
    return found;
}

std::vector<const Companion*> fitting_builds(const Catalog& catalog, std::string_view name, const Version& toolkit) {
    std::vector<const Companion*> found;
    for (const auto& build : catalog.companions) {
        // A build for 12.2 alone takes the place of that version's build for all of 12.
        const auto is_closer = [&](const Companion& other) {
            return other.cuda.size() > build.cuda.size() && other.version == build.version && other.is(name) &&
                   other.from_site == build.from_site && other.fits(toolkit);
        };
        if (build.is(name) && build.fits(toolkit) && std::ranges::none_of(catalog.companions, is_closer))
            found.push_back(&build);
    }
    std::ranges::stable_sort(
        found, [](const Companion* left, const Companion* right) { return left->version > right->version; });
    return found;
}

std::map<std::string, std::string> passed_over(const Catalog& catalog, const Selection& selection) {
    std::map<std::string, std::string> losers;
    if (!selection.toolkit) return losers;
    const Toolkit& winner = *selection.toolkit;
    const Request& request = selection.request;
    for (const auto* other : matching_toolkits(catalog, request.choice.toolkit, request.locked_toolkit)) {
        if (other->root == winner.root || !other->version.starts_with(winner.version.first(2))) continue;
        const std::array reasons{
            std::pair(is_locked(winner, request.locked_toolkit) && !is_locked(*other, request.locked_toolkit),
                      "is not the locked release"),
            std::pair(winner.completeness() < other->completeness(),
                      "is more complete, but the other has the very name that was asked for"),
            std::pair(winner.compiler && !other->compiler, "has no nvcc"),
            std::pair(winner.headers && !other->headers, "has no headers"),
            std::pair(winner.math_libraries && !other->math_libraries, "lacks math libraries"),
            std::pair(!winner.in_environment && other->in_environment, "lies in an environment"),
            std::pair(winner.version > other->version, "is older"),
            std::pair(!winner.from_site && other->from_site, "is the site's"),
            std::pair(true, "is no more complete")};
        losers.emplace(other->name,
                       std::ranges::find_if(reasons, [](const auto& reason) { return reason.first; })->second);
    }
    return losers;
}

std::string registered_builds(const Catalog& catalog, std::string_view name) {
    Strings builds;
    for (const auto& build : catalog.companions) {
        if (build.is(name)) builds.push_back(fmt::format("{} for CUDA {}", build.version, build.cuda));
    }
    return builds.empty() ? "none" : join(builds, ", ");
}

Catalog without(Catalog catalog, const Toolkit& toolkit) {
    std::erase_if(catalog.toolkits, [&](const Toolkit& entry) {
        return entry.name == toolkit.name && entry.platform == toolkit.platform && !entry.from_site;
    });
    std::erase_if(catalog.companions,
                  [&](const Companion& build) { return build.is_pasted() && build.root == toolkit.root; });
    return catalog;
}

Catalog without(Catalog catalog, const Companion& build) {
    std::erase_if(catalog.companions, [&](const Companion& other) { return other.is_same_entry(build); });
    return catalog;
}

Selection resolve(const Catalog& catalog, const Request& request) {
    const Choice& choice = request.choice;
    if (choice.toolkit.kind == Spec::Kind::system) {
        const std::string unmet_part = !choice.versions().empty()      ? choice.versions().begin()->first
                                       : !choice.gcc.empty()           ? "GCC"
                                       : !choice.msvc.empty()          ? "Visual Studio"
                                       : !choice.architectures.empty() ? "an architecture"
                                                                       : "";
        if (unmet_part.empty()) return {request};
        throw unmet(request, unmet_part + " cannot be selected without a toolkit",
                    {by_hand("name a CUDA version too, such as 12.4")});
    }
    const auto toolkits = matching_toolkits(catalog, choice.toolkit, request.locked_toolkit);
    if (toolkits.empty()) throw toolkit_not_registered(catalog, request);
    Selection selection{request, *toolkits.front()};
    if (!choice.with.contains(cudnn_name)) add_companion(catalog, cudnn_name, selection);
    for (const auto& [name, spec] : choice.with) add_companion(catalog, name, selection);
    return selection;
}

std::string asked_for_by(const Request& request) {
    switch (request.origin) {
        case Origin::shell:
            return "asked for by CUDAENV_VERSION; `cudaenv use --unset` removes that choice";
        case Origin::project:
            return fmt::format("asked for by {}", request.file);
        case Origin::environment:
            return fmt::format("the default yields to {}, which has a toolkit of its own", request.file);
        case Origin::global:
        case Origin::site:
            return fmt::format("asked for by the {} choice in {}", to_text(request.origin), request.file);
        case Origin::argument:
        case Origin::system:
            break;
    }
    return {};
}

}  // namespace cudaenv
