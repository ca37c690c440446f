#include "select/rivals.hpp"

#include "discover/search.hpp"
#include "platform/files.hpp"
#include "platform/host.hpp"

namespace cudaenv {
namespace {

bool is_a_toolkits_own(const Path& headers) {
    const Path parent = real_path(headers).parent_path();
    if (is_folder(parent / "conda-meta")) return false;
    return is_folder(parent / "nvvm") || name_of(parent.parent_path()) == "targets";
}

// Compilers search these last, whichever variable names them.
bool is_the_systems(const Path& headers) {
    return is_same_file(headers, "/usr/include") || is_same_file(headers, "/usr/local/include");
}

}  // namespace

void hide_rival_headers(const Locations& locations, const Variables& base, Plan& plan) {
    if (locations.headers.empty()) return;
    Strings signs = locations.main_headers;
    signs.emplace_back("cuda_runtime_api.h");
    Strings searched_later;
    for (const std::string name : {"CPATH", header_variables[0], header_variables[1]}) {
        Strings hidden;
        for (const auto& folder : base.folders(name)) {
            const auto is_there = [&](const std::string& header) { return is_file(folder / header); };
            if (!folder.is_absolute() || std::ranges::none_of(signs, is_there) || is_the_systems(folder)) continue;
            const bool is_shared = !is_a_toolkits_own(folder);
            if (is_shared && name != "CPATH") continue;
            add_once(hidden, folder.string());
            if (is_shared) add_once(searched_later, folder.string());
        }
        if (!hidden.empty()) plan.hidden.emplace_back(name, hidden);
    }
    for (auto& [name, entries] : plan.prefixes) {
        if (is_header_variable(name)) append(entries, searched_later);
    }
}

void plan_guards(const Locations& locations, const Variables& base, Plan& plan) {
    // nvcc splits the variable at spaces, and its option at commas, and then passes the path through a shell.
    const std::string header = locations.compiler_guard.string();
    if (!header.empty() && header.find_first_of(" ,'\"\\$`") == std::string::npos) {
        const std::string flags = base.get(nvcc_flags_variable) + " --pre-include=" + header;
        plan.values.emplace_back(nvcc_flags_variable, trim(flags));
    }
    for (auto& [name, entries] : plan.prefixes) {
        if (name == "CMAKE_PREFIX_PATH" && !locations.cmake_guards.empty())
            entries.push_back(locations.cmake_guards.string());
        const bool is_for_headers = is_header_variable(name);
        const Path& guards = is_for_headers ? locations.header_guards : locations.library_guards;
        if (guards.empty() || (!is_for_headers && name != "LIBRARY_PATH")) continue;
        const auto has_a_guarded_file = [&](const Path& folder) {
            return !is_the_systems(folder) && !is_a_toolkits_own(folder) &&
                   std::ranges::any_of(list_folder(guards),
                                       [&](const std::string& file) { return is_file(folder / file); });
        };
        if (std::ranges::none_of(base.folders(name), has_a_guarded_file)) entries.push_back(guards.string());
    }
}

std::optional<Path> rival_in_system(const Locations& locations, const Strings& libraries, const Variables& variables) {
    for (const auto& ours : locations.link_folders) {
        for (const auto& folder : Strings{"usr/lib/" + host_architecture() + "-linux-gnu", "usr/lib64", "usr/lib"}) {
            for (const auto& library : libraries) {
                const std::string name = "lib" + library + ".so";
                const Path theirs = system_root(variables) / folder / name;
                if (is_file(theirs) && is_file(ours / name) && !is_same_file(theirs, ours / name)) return theirs;
            }
        }
    }
    return std::nullopt;
}

void put_libraries_first_for_clang(const Locations& locations, const Variables& base, Plan& plan) {
    const std::string folder = locations.link_folders.front().string();
    // A space ends an edit, and cannot be quoted.
    if (contains(folder, " ") || base.find(clang_edits_variable)) return;
    // The # silences Clang's report of the edits. A call that does not link would warn of the -L.
    plan.values.emplace_back(clang_edits_variable, "# +-Qunused-arguments +-L" + folder);
}

}  // namespace cudaenv
