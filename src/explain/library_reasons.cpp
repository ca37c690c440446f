// From the names of libraries to the versions that supply them.
#include "explain/explain.hpp"
#include "knowledge/libraries.hpp"

namespace cudaenv::explain {
namespace {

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

}  // namespace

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

}  // namespace cudaenv::explain
