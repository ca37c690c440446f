#include "knowledge/releases.hpp"

namespace cudaenv {
namespace {

// Keeps the releases whose `field` is `wanted`, unless that would leave none.
bool narrow(std::vector<Release>& releases, Version Release::*field, const Version& wanted) {
    const auto differs = [&](const Release& release) { return release.*field != wanted; };
    if (wanted.size() < 3 || std::ranges::all_of(releases, differs)) return false;
    std::erase_if(releases, differs);
    return true;
}

}  // namespace

std::vector<Release> known_releases(const Knowledge& knowledge) {
    std::vector<Release> releases;
    for (const auto& row : knowledge.rows("releases", "release")) {
        const Version version = version_in(row, "version");
        if (version.size() < 2) throw row.mistake("a release needs a version such as 12.4.1");
        if (std::ranges::count(releases, version, &Release::version) > 0) continue;
        releases.push_back({version, version_in(row, "nvcc"), version_in(row, "cudart")});
    }
    std::ranges::sort(releases, {}, &Release::version);
    return releases;
}

std::vector<Version> known_series(const Knowledge& knowledge) {
    std::vector<Version> series;
    for (const auto& release : known_releases(knowledge)) add_once(series, release.version.first(2));
    return series;
}

std::string VersionEvidence::text() const {
    return fmt::format("nvcc {}; stated {}; cudart {}; header {}", nvcc, stated, cudart, header);
}

Release identify_release(const Knowledge& knowledge, const VersionEvidence& evidence) {
    const Version series = first_known({evidence.nvcc, evidence.stated, evidence.cudart, evidence.header}).first(2);
    // A version.txt can outlive the toolkit that wrote it.
    const Version stated = evidence.stated.starts_with(series) ? evidence.stated : Version();
    const Version cudart = evidence.cudart.starts_with(series) ? evidence.cudart : Version();

    auto releases = known_releases(knowledge);
    std::erase_if(releases, [&](const Release& release) { return !release.version.starts_with(series); });
    bool known = narrow(releases, &Release::version, stated);
    // version.json's third field is sometimes a date or a build number; an update number is small.
    const bool states_an_update = series[0] >= 11 && stated.size() == 3 && stated[2] < 10;
    if (!known && states_an_update) return {stated, evidence.nvcc, cudart};
    known = narrow(releases, &Release::nvcc, evidence.nvcc) || known;
    if (known || evidence.nvcc.empty()) known = narrow(releases, &Release::cudart, cudart) || known;
    if (known) return {releases.front().version, first_known({evidence.nvcc, releases.front().nvcc}), cudart};

    const Version build = series[0] < 11 ? stated.first(3) : Version();
    return {first_known({evidence.nvcc, build, cudart, series}), evidence.nvcc, cudart};
}

Checksum checksum_in(const Value& row) {
    for (const auto& [kind, digits] : {std::pair{"sha256", 64U}, std::pair{"md5", 32U}}) {
        if (!row.has(kind)) continue;
        const std::string hex = lower(row.text(kind));
        if (!is_hexadecimal(hex, digits))
            throw row.mistake(fmt::format("{} must be {} hexadecimal digits", kind, digits));
        return {kind, hex};
    }
    return {};
}

std::vector<Patch> known_patches(const Knowledge& knowledge, const Version& toolkit, const std::string& platform) {
    std::map<std::pair<Version, std::uint32_t>, Patch> sorted;
    for (const auto& row : knowledge.rows("patches", "patch")) {
        const Patch patch{.toolkit = version_in(row, "version"),
                          .number = static_cast<std::uint32_t>(row.number("number")),
                          .changes = row.text("changes"),
                          .cublas = version_in(row, "cublas"),
                          .url = row.text("url"),
                          .checksum = checksum_in(row),
                          .confirmed = !checksum_in(row).kind.empty() && !is_doubtful(row)};
        if (row.text("platform") == platform && (toolkit.empty() || patch.toolkit == toolkit))
            sorted.try_emplace({patch.toolkit, patch.number}, patch);
    }
    std::vector<Patch> patches;
    patches.reserve(sorted.size());
    for (const auto& [key, patch] : sorted) patches.push_back(patch);
    return patches;
}

}  // namespace cudaenv
