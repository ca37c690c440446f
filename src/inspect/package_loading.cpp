#include "inspect/package_loading.hpp"

#include <set>

#include "knowledge/companions.hpp"
#include "knowledge/releases.hpp"

namespace cudaenv {
namespace {

using Imports = std::set<std::string>;

// The folder of NVIDIA's own wheels.
constexpr const char* nvidia_package = "nvidia";

// A module imports its own Python's DLL, such as python37.dll. python3.dll stands for any.
bool python_ignores_path(const Imports& imports) {
    return std::ranges::any_of(imports, [](const std::string& name) {
        if (!matches_pattern("python3*.dll", lower(name))) return false;
        const Version minor = Version::leading(after(lower(name), "python3"));
        return minor.empty() || minor[0] >= 8;
    });
}

DllSearch dll_search(const Inspected& target, const PythonPackage& package, const Imports& imports,
                     const Variables& variables) {
    // A wheel has no Python yet, which could have been linked.
    DllSearch search{.uses_path =
                         target.linked || target.kind == Inspected::Kind::wheel || !python_ignores_path(imports)};
    if (!target.python.empty()) search.added.push_back(target.python.parent_path());
    const Path toolkit = variables.get("CUDA_PATH");
    if (package.facts.flag("adds_cuda_path") && !toolkit.empty())
        append(search.added, {toolkit / "bin", below(toolkit, "bin/x64")});
    return search;
}

// torchvision links torch, which has loaded its CUDA by then.
Strings suppliers_of(const Inspected& target, const PythonPackage& package, const Imports& imports,
                     LibraryNames& names) {
    Strings suppliers;
    for (const auto& name : imports) {
        const auto copy = target.copies.find(lower(name));
        if (copy == target.copies.end() || names.identify(name) != nullptr) continue;
        const std::string& owner = copy->second.package;
        if (!owner.empty() && owner != package.name) add_once(suppliers, owner);
    }
    if (!suppliers.empty() || package.facts.flag("finds_wheels") || package.record.prefers_wheels)
        suppliers.emplace_back(nvidia_package);
    return suppliers;
}

// A record that gives only the major stands for that major's last release, whose names most of its minors share.
Version series_of(const BuildRecord& record, const Knowledge& knowledge) {
    Version found = record.cuda;
    for (const auto& series : known_series(knowledge)) {
        if (series.starts_with(record.cuda)) found = series;
    }
    return found;
}

Strings opened_names(const PythonPackage& package, const Imports& imports, const System& system, LibraryNames& names) {
    const BuildRecord& record = package.record;
    if (record.cuda.empty() || !package.facts.has("opens")) return {};
    const auto is_toolkits = [&](const std::string& name) {
        return names.is_from(name, LibraryName::Supplier::toolkit);
    };
    Strings opened{system.driver_library};
    if (std::ranges::none_of(imports, is_toolkits)) {
        const Version series = series_of(record, names.knowledge());
        for (const auto& component : package.facts.texts("opens")) {
            const Version last = Version::leading(package.facts["opens_until"].text_or(component));
            if (last.empty() || series[0] <= last[0])
                opened.push_back(library_file_name(names.knowledge(), component, series, system));
        }
    }
    const Version cudnn = record.with.get(cudnn_name);
    const auto is_cudnns = [](const std::string& name) { return cudnn_kind().owns(name); };
    if (!cudnn.empty() && std::ranges::none_of(imports, is_cudnns))
        opened.push_back(system.library_file("cudnn", cudnn.first(1).text()));
    std::erase(opened, "");
    return opened;
}

bool is_damaged(const Path& file) {
    try {
        read_binary(file);
    } catch (const Error&) {
        return true;
    }
    return false;
}

}  // namespace

PackageLoading loading_of(const Inspected& target, const PythonPackage& package, const Variables& variables,
                          Loader& loader, LibraryNames& names) {
    PackageLoading loading{.opener = package.record.file};
    std::optional<Binary> opener;
    Imports imports;
    for (const auto& file : package.libraries) {
        if (target.kind != Inspected::Kind::binary && names.identify(name_of(file)) != nullptr) continue;
        const Binary* binary = loader.binary(file);
        if (binary == nullptr) {
            if (is_damaged(file)) loading.damaged.push_back(file);
            continue;
        }
        imports.insert(binary->needed.begin(), binary->needed.end());
        imports.insert(binary->delayed.begin(), binary->delayed.end());
        if (!opener) opener = Binary{.windows = binary->windows, .wide = binary->wide, .machine = binary->machine};
        const Strings openers = package.facts.texts("opened_by");
        const auto rank_of = [&](const Path& one) {
            return std::ranges::find_if(
                openers, [&](const std::string& pattern) { return matches_pattern(pattern, name_of(one)); });
        };
        if (rank_of(file) >= rank_of(loading.opener)) continue;
        loading.opener = file;
        opener = *binary;
    }
    loading.opener_binary = opener.value_or(Binary{.windows = package.record.windows || on_windows});
    loading.windows = loading.opener_binary.windows;
    loading.uses_cuda = package.name != nvidia_package && std::ranges::any_of(imports, [&](const std::string& name) {
                            return names.identify(name) != nullptr;
                        });
    loading.search = dll_search(target, package, imports, variables);
    loading.suppliers = suppliers_of(target, package, imports, names);
    loading.opens = opened_names(package, imports, loading.windows ? windows_system : linux_system, names);
    return loading;
}

}  // namespace cudaenv
