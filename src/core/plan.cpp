#include "core/plan.hpp"

namespace cudaenv {
namespace {

// Another nvcc is not "another compiler": left in place, it would mix two versions in one build.
bool has_own_cuda_compiler(const Variables& base) {
    const std::string command = lower(base.get("CUDACXX"));
    return !command.empty() &&
           !matches_any({"nvcc", "*/nvcc", "*\\nvcc", "*nvcc.exe", "*/nvcc -*", "nvcc -*"}, command);
}

void plan_compilers(const Locations& locations, const System& system, const Variables& base, Plan& plan) {
    plan.compilers = (locations.compiler ? "nvcc " : "") + locations.host_compiler.string();
    if (!has_own_cuda_compiler(base)) {
        const std::string nvcc = (locations.tools() / system.program_file("nvcc")).string();
        const std::string flags(after(base.get("CUDACXX"), "nvcc -"));
        const std::string command = flags.empty() ? nvcc : nvcc + " -" + flags;
        plan.values.emplace_back("CUDACXX", locations.compiler ? std::optional(command) : std::nullopt);
    }
    // A toolset needs its headers too, which select/visual_studio gives with it.
    if (locations.host_compiler.empty() || (locations.names_compiler && !system.has_unix_builds)) return;
    for (const char* name : {"CUDAHOSTCXX", "NVCC_CCBIN"}) {
        if (locations.names_compiler || base.get(name).empty())
            plan.values.emplace_back(name, locations.host_compiler.string());
    }
}

void plan_search_paths(const Locations& locations, const PlanOptions& options, const Variables& base, Plan& plan) {
    const System& system = *options.system;
    const bool loads_from_path = std::string_view(system.library_path_variable) == "PATH";
    Strings programs;
    if (loads_from_path && options.library_path) programs = to_strings(locations.libraries);
    add_once(programs, locations.tools().string());
    // On Windows it is the shim that gives nvcc a cl.exe.
    const bool shims_lead = !system.has_unix_builds && locations.compiler;
    if (!options.shims.empty()) programs.insert(shims_lead ? programs.begin() : programs.end(), options.shims.string());
    plan.prefixes.emplace_back("PATH", programs);

    const auto add = [&](const char* name, const Paths& folders) {
        if (!folders.empty()) plan.prefixes.emplace_back(name, to_strings(folders));
    };
    if (!loads_from_path && options.library_path) add(system.library_path_variable, locations.libraries);
    for (const char* name : header_variables) add(name, locations.headers);
    add("LIBRARY_PATH", locations.link_folders);
    add("CMAKE_PREFIX_PATH", locations.cmake_prefixes);
    add("PKG_CONFIG_PATH", locations.package_folders);
    if (system.has_unix_builds) return;
    // Tools take these two for a sign that Visual Studio's environment is loaded, so they are only extended.
    for (const auto& [name, place] : {std::pair("INCLUDE", "include"), std::pair("LIB", "lib/x64")}) {
        Paths folders;
        for (const auto& root : locations.companion_roots) folders.push_back(below(root, place));
        if (!base.get(name).empty()) add(name, folders);
    }
}

}  // namespace

Plan plan_environment(const Locations& locations, const PlanOptions& options, const Variables& base) {
    Plan plan;
    for (const char* name : root_variables) plan.values.emplace_back(name, locations.root.string());
    plan_compilers(locations, *options.system, base, plan);
    append(plan.values, locations.variables);
    plan_search_paths(locations, options, base, plan);
    return plan;
}

Plan plan_for_missing_toolkit(const Path& shims) {
    // The slash keeps the hook from taking a toolkit that the user puts in front of it for a selection's.
    Plan plan{.prefixes = {{"PATH", {shims.string() + (this_system.has_unix_builds ? "/" : "")}}}};
    // Not unset, since builds would then turn to /usr/local/cuda.
    const std::string missing = (shims / "missing-cuda").string();
    for (const char* name : root_variables) plan.values.emplace_back(name, missing);
    if (this_system.has_unix_builds) plan.values.emplace_back(bazel_toolkit_variable, missing);
    plan.values.emplace_back("CUDACXX", (shims / this_system.program_file("nvcc")).string());
    return plan;
}

}  // namespace cudaenv
