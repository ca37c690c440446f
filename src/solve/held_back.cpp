#include "solve/held_back.hpp"

#include "solve/named_releases.hpp"

namespace cudaenv {
namespace {

// The chosen one may stand for the end of a series, such as 0.5.999. A real one of its row then takes its place.
Version real_release_of(const Candidate& chosen, const std::vector<const Candidate*>& allowed) {
    const auto real = std::ranges::find_if(allowed, [&](const Candidate* other) {
        return other->row == chosen.row && other->version <= chosen.version && is_whole_release(other->version);
    });
    return real == allowed.end() ? chosen.version : (*real)->version;
}

}  // namespace

std::vector<const Candidate*> allowed_releases(const Resolution& resolution, const Picks& chosen, std::size_t index) {
    const PackageOptions& package = resolution.packages[index];
    CandidateSet allowed = package.meeting({});
    for (const auto& line : resolution.demands.constraints) {
        if (line.package == package.name && package.meets(resolution.in(chosen, index), line))
            allowed &= package.meeting(line);
    }
    std::vector<const Candidate*> releases;
    for (std::size_t at = 0; at < package.candidates.size(); ++at) {
        if (allowed[at] && package.candidates[at].is_known) releases.push_back(&package.candidates[at]);
    }
    std::ranges::stable_sort(releases, std::greater(), &Candidate::version);
    return releases;
}

Version release_to_hold(const Resolution& resolution, const Picks& chosen, std::size_t framework, std::size_t at) {
    const Value* row = resolution.packages[framework].framework;
    const PackageOptions& package = resolution.packages[at];
    const Candidate& release = resolution.in(chosen, at);
    if (!package.is_dependent() || release.row == nullptr || holds(row->texts("same_index"), package.name)) return {};
    bool is_installed = false;
    bool is_overruled = false;
    for (const auto& line : resolution.demands.constraints) {
        if (line.package != package.name || line.framework != row || !line.needs_package || line.statement.from_conda)
            continue;
        is_installed = is_installed || line.is_hard;
        is_overruled = is_overruled || (!line.yields_to.empty() && !package.meets(release, line));
    }
    const VersionRange needs = framework_range(*release.row);
    if (!needs.allows(resolution.in(chosen, framework).version) ||
        !(is_overruled || (is_installed && needs.has_ceiling())))
        return {};
    const auto allowed = allowed_releases(resolution, chosen, at);
    const std::string& day = resolution.demands.day;
    if (day.empty() || !release.row->has("date"))
        return is_overruled || allowed.front() != &release ? real_release_of(release, allowed) : Version();
    // The project's day holds it back. Past that day, only the day of the row's first release is known.
    if (!is_overruled && (release.row->text("date") <= day || allowed.size() == 1)) return {};
    const auto first = std::ranges::find(allowed, release_in(*release.row, "from"), &Candidate::version);
    return first == allowed.end() ? real_release_of(release, allowed) : (*first)->version;
}

}  // namespace cudaenv
