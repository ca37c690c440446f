#include "archive/unpack.hpp"
#include "install/pypi.hpp"
#include "knowledge/companions.hpp"
#include "machine/serving_cudnn.hpp"
#include "platform/files.hpp"
#include "project/requirement.hpp"

namespace cudaenv {
namespace {

const Value& wheel_facts(const Knowledge& knowledge) {
    return knowledge.rows("pypi", "wheel_toolkit").front();
}

// Null when there is none.
Value wheel_row(const Knowledge& knowledge, const char* table, const char* key, const std::string& value) {
    for (const auto& row : knowledge.rows("pypi", table)) {
        if (same_ignoring_case(row.text(key), value)) return row;
    }
    return {};
}

std::string wheel_tag(const Knowledge& knowledge, const std::string& platform) {
    return wheel_row(knowledge, "wheel_platform", "platform", platform).text_or("tag");
}

Version first_wheel_series(const Knowledge& knowledge) {
    std::vector<Version> releases;
    for (const auto& row : knowledge.rows("pypi", "wheel_release")) releases.push_back(version_in(row, "version"));
    return std::ranges::min(releases).first(2);
}

Strings requirements_in_wheel(const Package& release) {
    const TemporaryFolder work("wheel");
    const auto& [kind, hex] = release.manifest.checksum;
    const Path file = work.path() / release.manifest.file_name();
    replace_file(file, release.manifest_text, Durability::cached);
    if (!kind.empty() && checksum_of(file, kind) != hex)
        throw Error(fmt::format("{} has the wrong checksum", release.manifest.url), {by_hand("try another index")});
    unpack_archive({file}, work.path() / "files");
    Strings requirements;
    for (const auto& metadata : find_paths(work.path(), "files/*.dist-info/METADATA")) {
        for (const auto& line : split_lines(read_file(metadata).value_or(""))) {
            if (line.starts_with("Requires-Dist:")) requirements.emplace_back(after(line, ":"));
        }
    }
    return requirements;
}

struct WheelPin {
    std::string package;
    Version version;
};

// None when the release has no such wheel for that system.
std::optional<WheelPin> pin_among(const Strings& requirements, const std::string& stem, const Version& release,
                                  const System& system) {
    for (const auto& requirement : requirements) {
        const std::string_view text = trim(before(requirement, ";"));
        const std::string_view marker = after(requirement, ";");
        const std::string package = normal_name(text.substr(0, text.find_first_of(" (<>=!~")));
        if (package != stem && package != fmt::format("{}-cu{}", stem, release[0])) continue;
        if (contains(marker, "sys_platform") && !contains(marker, system == windows_system ? "win32" : "linux"))
            continue;
        // nvJitLink may be any later one, but the lower bound is the release's own.
        const Version version = Version::leading(trim(after(text, contains(text, "==") ? "==" : ">=")));
        if (version.size() < 3)
            throw Error(fmt::format("CUDA {} requires '{}', so it is not known which wheel is its own", release, text));
        return WheelPin{package, version};
    }
    return std::nullopt;
}

}  // namespace

bool wheels_have_toolkit(const Knowledge& knowledge, const Version& cuda, const std::string& platform) {
    return !wheel_tag(knowledge, platform).empty() && cuda >= first_wheel_series(knowledge).first(cuda.size());
}

bool wheels_have_nvcc(const Knowledge& knowledge, const Version& cuda) {
    return cuda.empty() || cuda >= version_in(wheel_facts(knowledge), "nvcc_from");
}

bool wheels_may_have(const Knowledge& knowledge, const Companion& wanted, const std::string& platform) {
    const Version first =
        version_in(wheel_row(knowledge, "wheel_companion", "name", wanted.name), system_of(platform).name);
    return !first.empty() && wanted.version >= first.first(wanted.version.size()) &&
           wheels_have_toolkit(knowledge, wanted.cuda.first(1), platform);
}

std::string what_wheels_lack(const Knowledge& knowledge, const std::string& platform, bool may_build) {
    const char* system = system_of(platform).name;
    const Value& facts = wheel_facts(knowledge);
    Strings lacking{facts["lacks"].text(system)};
    if (may_build && facts["builds_lack"].has(system)) lacking.push_back(facts["builds_lack"].text(system));
    return "NVIDIA's wheels have no " + join(lacking, ", and no ");
}

pypi::WheelIndex& PypiSource::index() {
    return index_ ? *index_ : index_.emplace(context_);
}

Package PypiSource::find_release(const Version& wanted, Strings& requirements) {
    Package release;
    for (const auto& row : context_.knowledge().rows("pypi", "wheel_release")) {
        const Version version = version_in(row, "version");
        if (wanted.empty() || !version.starts_with(wanted) || version <= release.version) continue;
        release.version = version;
        requirements = row.texts("requires");
    }
    if (!release.version.empty()) return release;

    const std::string& package = wheel_facts(context_.knowledge()).text("package");
    const auto wheel = index().newest(package, "any", [&](const Version& found) { return found.starts_with(wanted); });
    if (!wheel) {
        throw not_in_source(fmt::format("the index has no {}{}, which says what wheels make up that CUDA", package,
                                        wanted.empty() ? "" : " " + wanted.text()),
                            index().describe(package, "any"));
    }
    const auto page = fetch_page(context_, wheel->download.url);
    if (!page) throw not_in_source("the index lists a file that it lacks", {wheel->download.url});
    release = {.version = wheel->version.first(3), .manifest = wheel->download, .manifest_text = page->text};
    requirements = requirements_in_wheel(release);
    return release;
}

Package PypiSource::require_toolkit(const Version& spelled, const std::string& platform, const Strings& components,
                                    Problems& warnings) {
    const Knowledge& knowledge = context_.knowledge();
    const std::string tag = wheel_tag(knowledge, platform);
    if (tag.empty()) throw not_in_source(fmt::format("PyPI has no CUDA for {}", platform));
    if (!wheels_have_toolkit(knowledge, spelled, platform))
        throw not_in_source(
            fmt::format("PyPI has no CUDA {}: its wheels start at {}", spelled, first_wheel_series(knowledge)));
    Strings requirements;
    Package release = find_release(as_release(knowledge, spelled), requirements);
    Strings left_out;
    for (const auto& component : components) {
        const Value row = wheel_row(knowledge, "wheel_component", "component", component);
        const auto pin = row.is_null()
                             ? std::nullopt
                             : pin_among(requirements, row.text("package"), release.version, system_of(platform));
        if (!pin) continue;
        const std::string title = fmt::format("{} {}", pin->package, pin->version);
        const auto is_pinned = [&](const Version& found) { return found.starts_with(pin->version); };
        if (const auto wheel = index().newest(pin->package, tag, is_pinned)) {
            release.parts.push_back({component, wheel->download});
        } else if (row.has("needed_from") && release.version >= version_in(row, "needed_from")) {
            throw not_in_source(
                fmt::format("the index has no {} for {}, and CUDA {} needs it", title, platform, release.version),
                index().describe(pin->package, tag));
        } else {
            left_out.push_back(title);
        }
    }
    if (!left_out.empty())
        warnings.push_back({fmt::format("the index has no {}, so the toolkit goes without", join(left_out, ", "))});
    return release;
}

std::vector<Version> PypiSource::toolkit_releases(const std::string& platform) {
    const Knowledge& knowledge = context_.knowledge();
    const std::string tag = wheel_tag(knowledge, platform);
    std::vector<Version> releases;
    if (tag.empty()) return releases;
    const std::string runtime = wheel_row(knowledge, "wheel_component", "component", "cuda_cudart").text("package");
    // A release counts when its runtime is there for this platform.
    const auto has_runtime = [&](const Version& release, const Version& number) {
        const auto fits = [&](const Version& found) { return found.starts_with(number); };
        return index().newest(fmt::format("{}-cu{}", runtime, release[0]), tag, fits) ||
               index().newest(runtime, tag, fits);
    };
    for (const auto& row : knowledge.rows("pypi", "wheel_release")) {
        const Version release = version_in(row, "version");
        const auto pin = pin_among(row.texts("requires"), runtime, release, system_of(platform));
        if (pin && has_runtime(release, pin->version)) add_once(releases, release);
    }
    for (const auto& release : index().versions(wheel_facts(knowledge).text("package"), "any")) {
        if (wheels_have_toolkit(knowledge, release, platform) && has_runtime(release, release.first(2)))
            add_once(releases, release.first(3));
    }
    return releases;
}

std::vector<Version> PypiSource::companion_releases(const std::string& name, const std::string& platform) {
    const Knowledge& knowledge = context_.knowledge();
    const std::string stem = wheel_row(knowledge, "wheel_companion", "name", name).text("package");
    std::vector<Version> majors;
    for (const auto& series : known_series(knowledge)) {
        if (wheels_have_toolkit(knowledge, series, platform)) add_once(majors, series.first(1));
    }
    std::vector<Version> releases;
    for (const auto& major : majors) {
        for (const auto& version :
             index().versions(fmt::format("{}-cu{}", stem, major), wheel_tag(knowledge, platform))) {
            if (wheels_may_have(knowledge, {name, version, major}, platform)) add_once(releases, version.first(3));
        }
    }
    return releases;
}

Package PypiSource::require_companion(const Companion& wanted, const std::string& platform, const Version& limit) {
    const Knowledge& knowledge = context_.knowledge();
    const Value row = wheel_row(knowledge, "wheel_companion", "name", wanted.name);
    const std::string title =
        fmt::format("{}{} for CUDA {} on {}", wanted.name, wanted.version.empty() ? "" : " " + wanted.version.text(),
                    wanted.cuda.first(2), platform);
    if (!wheels_may_have(knowledge, wanted, platform)) {
        const Version first = version_in(row, system_of(platform).name);
        throw not_in_source("PyPI has no " + title,
                            first.empty() ? Strings()
                                          : Strings{fmt::format("its wheels start at {}, and are for CUDA {} and later",
                                                                first, first_wheel_series(knowledge)[0])});
    }
    const std::string package = fmt::format("{}-cu{}", row.text("package"), wanted.cuda[0]);
    const std::string tag = wheel_tag(knowledge, platform);
    for (const auto& below : {limit, Version()}) {
        const auto wheel = index().newest(package, tag, [&](const Version& found) {
            // A name may be held by an empty package, as version 0.0.1.
            return found.starts_with(wanted.version.first(3)) && found > Version{0, 1} && is_below_limit(found, below);
        });
        if (wheel) return {wheel->version.first(3), {{lower(wanted.name), wheel->download}}};
    }
    throw not_in_source("the index has no " + title, index().describe(package, tag));
}

}  // namespace cudaenv
