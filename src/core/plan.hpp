#pragma once

#include "platform/system.hpp"
#include "platform/variables.hpp"

namespace cudaenv {

// A variable's new value; none unsets it.
using Assignment = std::pair<std::string, std::optional<std::string>>;
using Assignments = std::vector<Assignment>;

// Where a selection's files are to be found: in the toolkit itself, or in a view.
struct Locations {
    Path root;
    Paths companion_roots;
    Assignments variables;  // of the companions and the architectures
    Strings main_headers;   // of the companions
    Paths libraries;        // in the order of search
    Path host_compiler;
    bool names_compiler = false;  // so it also takes the place of a compiler that the user has set
    bool compiler = false;
    // For builds on Linux, by tools that know no CUDA variable.
    Paths headers;
    Paths link_folders;
    Paths cmake_prefixes;
    Paths package_folders;  // for pkg-config
    // Each may be empty. See store/view_plan.hpp.
    Path compiler_guard;
    Path header_guards;
    Path library_guards;
    Path cmake_guards;

    Path tools() const { return root / "bin"; }
};

// For each search path, some entries.
using PathEntries = std::vector<std::pair<std::string, Strings>>;

// A compiler searches these after the folders that a build names, so a build folder keeps its own toolkit's headers.
// CPATH comes before those that CMake names.
inline constexpr std::array header_variables{"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
inline constexpr std::array root_variables{"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "CUDAToolkit_ROOT"};
inline constexpr const char* bazel_toolkit_variable = "LOCAL_CUDA_PATH";

// nvcc, from 11.5 on, and Clang put these on their command lines.
inline constexpr const char* nvcc_flags_variable = "NVCC_APPEND_FLAGS";
inline constexpr const char* clang_edits_variable = "CCC_OVERRIDE_OPTIONS";
inline bool is_flags_variable(std::string_view name) {
    return name == nvcc_flags_variable || name == clang_edits_variable;
}

// The environment of a selection, as data.
struct Plan {
    Assignments values;
    PathEntries prefixes;   // to put in front
    PathEntries hidden;     // the user's entries to take out
    std::string compilers;  // changes when the selection's own compilers do
    Path project;           // the folder whose pin chose it

    bool empty() const { return values.empty() && prefixes.empty(); }
};

// The variables in which a setting of the user's may outrank the selection's.
inline bool is_compiler_variable(std::string_view name) {
    return name == "CUDACXX" || name == "CUDAHOSTCXX" || name == "NVCC_CCBIN";
}

inline bool is_header_variable(std::string_view name) {
    return std::ranges::count(header_variables, name) != 0;
}

struct PlanOptions {
    Path shims;  // may be empty
    bool library_path = true;
    const System* system = &this_system;
};

// `base` is the environment with no selection applied; it shows what the user has set.
Plan plan_environment(const Locations& locations, const PlanOptions& options, const Variables& base);

// For a selection that cannot be met: builds then fail, where another version would have run.
Plan plan_for_missing_toolkit(const Path& shims);

}  // namespace cudaenv
