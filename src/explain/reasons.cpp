// From the names of libraries, and the limits of a GPU, a compiler or a driver, to the versions that fit.
#include "explain/explain.hpp"
#include "knowledge/compilers.hpp"
#include "knowledge/hardware.hpp"
#include "knowledge/libraries.hpp"
#include "knowledge/releases.hpp"
#include "machine/driver.hpp"

namespace cudaenv::explain {
namespace {

// `versions`, and either `use` (the newest registered toolkit among these series) or `install`.
Fields offer_toolkit(const Catalog& catalog, const std::vector<Version>& series, bool needs_compiler = false) {
    if (series.empty()) return {};
    const Toolkit* best = nullptr;
    for (const auto& toolkit : catalog.toolkits) {
        if (!holds(series, toolkit.version.first(2)) || (needs_compiler && !toolkit.compiler)) continue;
        if (best == nullptr || toolkit.version > best->version) best = &toolkit;
    }
    if (best != nullptr) return {{"versions", describe_series(series)}, {"use", best->name}};
    return {{"versions", describe_series(series)}, {"install", series.back().text()}};
}

using Supplier = LibraryName::Supplier;

std::map<std::string, LibraryName> libraries_of(const ErrorMatch& match, Supplier supplier) {
    std::map<std::string, LibraryName> libraries;
    for (const auto& hit : match.hits) {
        const std::string file = field(hit, "library");
        const auto name = identify_library(match.knowledge, file);
        if (name && name->supplier == supplier && (name->companion.empty() || is_cudnn(name->companion)))
            libraries.emplace(file, *name);
    }
    return libraries;
}

struct Group {
    Strings files;
    std::vector<Version> series;  // those that have all of the files
};

// One group, unless no toolkit has all of the names.
std::vector<Group> group_by_toolkit(const ErrorMatch& match) {
    std::multimap<std::size_t, Group> narrowest_first;
    for (const auto& [file, name] : libraries_of(match, Supplier::toolkit)) {
        if (!name.toolkits.empty()) narrowest_first.emplace(name.toolkits.size(), Group{{file}, name.toolkits});
    }
    std::vector<Group> groups;
    for (const auto& entry : narrowest_first) {
        const Group& next = entry.second;
        const auto has_it = [&](const Version& series) { return holds(next.series, series); };
        const auto group =
            std::ranges::find_if(groups, [&](const Group& known) { return std::ranges::any_of(known.series, has_it); });
        if (group == groups.end()) {
            groups.push_back(next);
        } else {
            append(group->files, next.files);
            std::erase_if(group->series, std::not_fn(has_it));
        }
    }
    return groups;
}

// `use` and `cudnn` for the newest registered pair, else `install`. `series` limits the CUDA, unless it is empty.
Fields offer_cudnn(const Catalog& catalog, const Version& wanted, const std::vector<Version>& series) {
    std::map<std::pair<Version, Version>, std::string> pairs;
    std::vector<Version> other_majors;
    for (const auto& cudnn : catalog.companions) {
        if (!cudnn.is(cudnn_name)) continue;
        if (cudnn.version[0] != wanted[0]) add_once(other_majors, cudnn.version.first(1));
        if (!cudnn.version.starts_with(wanted)) continue;
        for (const auto& toolkit : catalog.toolkits) {
            if (!cudnn.fits(toolkit.version) || (!series.empty() && !holds(series, toolkit.version.first(2)))) continue;
            pairs[{toolkit.version, cudnn.version}] = toolkit.name;
        }
    }
    if (pairs.empty()) return {{"install", wanted.text()}, {"others", list_versions(other_majors)}};
    return {{"use", pairs.rbegin()->second}, {"cudnn", pairs.rbegin()->first.second.text()}};
}

std::string cuda_builds_of(const Knowledge& knowledge, const Version& major) {
    std::vector<Version> cuda;
    for (const auto& row : knowledge.rows("cudnn", "cudnn_builds")) {
        if (!major.within(version_in(row, "from").first(1), version_in(row, "to").first(1))) continue;
        for (const auto& version : versions_in(row, "cuda")) add_once(cuda, version);
    }
    std::ranges::sort(cuda);
    return list_versions(cuda);
}

// As 7.6.5, or as 7605.
Version cudnn_version(const std::string& text) {
    const Version given = Version::leading(text);
    return given.size() == 1 && given[0] >= 1000 ? Version::from_cudnn_number(given[0]) : given;
}

Conclusions toolkit_libraries(const ErrorMatch& match) {
    Conclusions conclusions;
    for (const auto& group : group_by_toolkit(match)) {
        Fields& fields = conclusions.emplace_back(offer_toolkit(match.local.catalog, group.series));
        fields["libraries"] = join(group.files, ", ");
        if (group.series.front()[0] != group.series.back()[0]) fields["several_majors"] = "yes";
    }
    return conclusions;
}

Conclusions unplaced_libraries(const ErrorMatch& match) {
    Strings files;
    for (const auto& [file, name] : libraries_of(match, Supplier::toolkit)) {
        if (name.toolkits.empty()) files.push_back(file);
    }
    for (const auto& [file, name] : libraries_of(match, Supplier::companion)) {
        if (name.number.empty()) files.push_back(file);
    }
    if (files.empty()) return {};
    return {Fields{{"libraries", join(files, ", ")}}};
}

Conclusions cudnn_libraries(const ErrorMatch& match) {
    std::map<Version, Strings> by_major;
    for (const auto& [file, name] : libraries_of(match, Supplier::companion)) {
        if (!name.number.empty()) by_major[name.number.first(1)].push_back(file);
    }
    const auto groups = group_by_toolkit(match);
    const auto series = groups.size() == 1 ? groups.front().series : std::vector<Version>();
    Conclusions conclusions;
    for (const auto& [major, files] : by_major) {
        Fields& fields = conclusions.emplace_back(offer_cudnn(match.local.catalog, major, series));
        fields.insert({{"libraries", join(files, ", ")},
                       {"major", major.text()},
                       {"builds", cuda_builds_of(match.knowledge, major)}});
    }
    return conclusions;
}

Conclusions wanted_cudnn(const ErrorMatch& match) {
    const auto version_of = [&](const std::string& name) {
        const std::string minor = match.captured(name + "_minor");
        return cudnn_version(match.captured(name) + (minor.empty() ? "" : "." + minor) +
                             (minor.empty() ? "" : "." + match.captured(name + "_patch")));
    };
    const Version wanted = version_of("wanted");
    Fields fields = wanted.empty() ? Fields() : offer_cudnn(match.local.catalog, wanted.first(2), {});
    fields.insert({{"wanted", wanted.text()}, {"found", version_of("found").text()}});
    return {fields};
}

std::vector<Version> series_within(const Knowledge& knowledge, const Version& low, const Version& high) {
    auto series = known_series(knowledge);
    std::erase_if(series, [&](const Version& one) { return !one.within(low, high); });
    return series;
}

enum class Side { too_old, too_new };

// Both can be, when the log does not tell which toolkit refused the architecture.
bool can_be(Side side, const ErrorMatch& match, const Architecture& known) {
    const Version oldest = CodeTarget::leading(match.captured("oldest")).capability;
    if (!oldest.empty()) return (known.capability < oldest) == (side == Side::too_old);
    const Version toolkit = Version::leading(match.captured("toolkit"));
    if (toolkit.size() >= 2 && !toolkit.within(known.first_toolkit, known.last_toolkit)) {
        return (toolkit < known.first_toolkit) == (side == Side::too_new);
    }
    if (side == Side::too_old) return !known.last_toolkit.empty();
    return known.first_toolkit > known_series(match.knowledge).front();
}

template <Side side>
Conclusions architecture_on(const ErrorMatch& match) {
    const Version capability = CodeTarget::leading(match.captured("capability")).capability;
    const auto known = find_architecture(match.knowledge, capability);
    if (!known || known->capability != capability) {
        const GpuCode oldest = code_of_toolkit(match.knowledge, known_series(match.knowledge).front());
        if ((gpu_fit(oldest, capability) == GpuFit::too_old) != (side == Side::too_old)) return {};
        return {Fields{{"capability", capability.text()}, {"unknown", capability.text()}}};
    }
    if (!can_be(side, match, *known)) return {};
    auto series = series_within(match.knowledge, known->first_toolkit, known->last_toolkit);
    Fields fields = offer_toolkit(match.local.catalog, series, true);
    // The smallest step from the toolkit that refused asks least of the driver and of the code.
    if (side == Side::too_new && fields.contains("install")) fields["install"] = series.front().text();
    fields.insert({{"capability", capability.text()}, {"name", known->name}, {"toolkits", known->toolkits()}});
    return {fields};
}

CompilerFamily family_of(const Value& row) {
    for (const auto family : {CompilerFamily::gcc, CompilerFamily::clang, CompilerFamily::msvc}) {
        if (same_ignoring_case(row.text("family"), to_text(family))) return family;
    }
    throw row.mistake("'family' must be gcc, clang or msvc");
}

std::uint64_t newest_compiler(const Knowledge& knowledge, const Version& toolkit, CompilerFamily family) {
    return known_compiler_range(knowledge, toolkit, family).value_or(CompilerRange()).newest;
}

// Drivers are numbered differently on each system, and the log may be from the other one.
const System& system_of_log(const ErrorMatch& match) {
    if (match.clues.contains("linux") == match.clues.contains("windows")) return this_system;
    return match.clues.contains("linux") ? linux_system : windows_system;
}

Conclusions compiler_limit(const ErrorMatch& match) {
    const CompilerFamily family = family_of(match.row);
    std::uint64_t limit = Version::leading(match.captured("limit"))[0];
    if (const auto above = Version::leading(match.captured("above"))[0]; above > 0) limit = above - 1;
    const Version toolkit = Version::leading(match.captured("toolkit"));
    if (limit == 0 && toolkit.size() >= 2) limit = newest_compiler(match.knowledge, toolkit, family);

    Strings steps;
    std::vector<Version> better;
    std::uint64_t reached = limit;
    for (const auto& series : known_series(match.knowledge)) {
        const std::uint64_t newest = newest_compiler(match.knowledge, series, family);
        if (newest > limit && limit > 0) better.push_back(series);
        if (newest <= reached) continue;
        steps.push_back(fmt::format("up to {} with CUDA {}", newest, series));
        reached = newest;
    }
    Fields fields = offer_toolkit(match.local.catalog, better, true);
    fields.insert({{"limit", limit == 0 ? "" : std::to_string(limit)}, {"steps", join(steps, ", ")}});
    return {fields};
}

Conclusions driver_ceiling(const ErrorMatch& match) {
    // As 12.8, or as the driver's API gives it: 12080.
    Version ceiling = Version::leading(match.captured("ceiling"));
    if (ceiling.size() == 1) ceiling = ceiling[0] < 1000 ? Version() : Version::from_cuda_number(ceiling[0]);
    const Version driver = Version::leading(match.captured("driver"));
    if (ceiling.empty()) ceiling = described_driver(match.knowledge, {}, driver, system_of_log(match)).ceiling;
    const char* source = ceiling.empty() ? "local_ceiling" : "ceiling";
    if (ceiling.empty() && match.local.driver_ceiling) ceiling = match.local.driver_ceiling();

    Fields fields;
    if (!ceiling.empty()) fields = offer_toolkit(match.local.catalog, series_within(match.knowledge, {}, ceiling));
    fields["ceiling"] = "";
    fields[source] = ceiling.text();
    if (const Version wanted = Version::leading(match.captured("wanted")); wanted.size() >= 2) {
        fields["needed"] = driver_text(driver_need(match.knowledge, wanted, system_of_log(match)).full);
    }
    return {fields};
}

Conclusions wanted_toolkit(const ErrorMatch& match) {
    const Version wanted = Version::leading(match.captured("wanted")).first(2);
    if (wanted.empty()) return {Fields()};
    return {
        offer_toolkit(match.local.catalog, series_within(match.knowledge, wanted, wanted), match.row.flag("compiles"))};
}

}  // namespace

std::string ErrorMatch::captured(const std::string& name) const {
    const auto hit = std::ranges::find_if(hits, [&](const Fields& fields) { return fields.contains(name); });
    return field(hit == hits.end() ? clues : *hit, name);
}

Conclusions reason_about(const ErrorMatch& match) {
    static const std::map<std::string, Conclusions (*)(const ErrorMatch&)> reasons{
        {"toolkit-libraries", toolkit_libraries},
        {"unplaced-libraries", unplaced_libraries},
        {"cudnn-libraries", cudnn_libraries},
        {"wanted-cudnn", wanted_cudnn},
        {"old-architecture", architecture_on<Side::too_old>},
        {"new-architecture", architecture_on<Side::too_new>},
        {"compiler-limit", compiler_limit},
        {"driver-ceiling", driver_ceiling},
        {"wanted-toolkit", wanted_toolkit}};

    Conclusions conclusions(1);
    if (match.row.has("reason")) {
        const auto reason = reasons.find(match.row.text("reason"));
        if (reason == reasons.end()) throw match.row.mistake("this 'reason' is not known; docs/explain.md lists them");
        conclusions = reason->second(match);
    }
    for (auto& fields : conclusions) {
        for (const auto& hit : match.hits) fields.insert(hit.begin(), hit.end());
    }
    return conclusions;
}

}  // namespace cudaenv::explain
