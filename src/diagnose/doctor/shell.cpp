#include "shell/shell.hpp"
#include "diagnose/doctor/checks.hpp"
#include "discover/cudnn_files.hpp"
#include "knowledge/file_names.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"
#include "store/shims.hpp"

namespace cudaenv::doctor {
namespace {

// Each shell's `cudaenv` function sets it, for `doctor` alone.
constexpr const char* hook_variable = "CUDAENV_HOOK";

constexpr std::array toolkit_variables{"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "CUDAToolkit_ROOT"};
constexpr std::array cudnn_variables{"CUDNN_PATH", "CUDNN_HOME", "CUDNN_ROOT"};

bool is_integrated(const Patient& patient) {
    if (!patient.context.variables().get(hook_variable).empty()) return true;
    // Under `system` there is nothing to apply, so only `exec system` or `use system` shows.
    return patient.applied &&
           (patient.has_selected_toolkit() || patient.activation->selection.request.origin == Origin::shell);
}

std::string how_to_override(const Patient& patient) {
    return is_integrated(patient) ? "delete the line that sets it from your start-up files, and open a new shell"
                                  : "cudaenv setup, or run the command through `cudaenv exec --`";
}

// What a variable's toolkit is held against: the selection, the nvcc on PATH, or else the first such variable.
void check_toolkit_roots(const Patient& patient, const Strings& names, Findings& findings) {
    const Variables& variables = patient.context.variables();
    Strings others;
    for (const auto& name : names) {
        const Path root = variables.get(name);
        const bool agrees = patient.toolkit ? patient.is_own_root(root) : is_same_file(root, variables.get(names[0]));
        if (!agrees) others.push_back(fmt::format("{} is {}", name, root));
    }
    if (others.empty()) return;
    const std::string standard =
        !patient.toolkit ? fmt::format("{} is {}", names[0], variables.get(names[0]))
                         : fmt::format("{} CUDA {} in {}",
                                       patient.has_selected_toolkit() ? "the selection is" : "the nvcc on PATH is of",
                                       patient.toolkit->name, patient.toolkit->root);
    findings.push_back(
        {"variables-disagree", Severity::warning, fmt::format("{}, but {}", standard, join(others, ", ")),
         patient.has_selected_toolkit() ? how_to_override(patient)
                                        : "select one toolkit with `cudaenv global`, which sets them all"});
}

void check_cuda_compiler_variable(const Patient& patient, Findings& findings) {
    const std::string command = patient.context.variables().get("CUDACXX");
    const Path program = is_file(command) ? command : std::string(before(command, " -"));
    if (!patient.toolkit || program.stem() != "nvcc" || !program.has_parent_path()) return;
    if (patient.is_own_nvcc(program) || is_shim(program)) return;
    findings.push_back({"variables-disagree", Severity::warning,
                        fmt::format("CUDACXX is {}, which is not the nvcc of CUDA {}", program, patient.toolkit->name),
                        how_to_override(patient)});
}

void check_cudnn_roots(const Patient& patient, const Strings& names, Findings& findings) {
    for (const auto& name : names) {
        const Path root = patient.context.variables().get(name);
        if (!patient.cudnn || is_same_file(root, patient.activation->locations.cudnn_root)) continue;
        findings.push_back({"variables-disagree", Severity::warning,
                            fmt::format("the selection has cuDNN {}, but {} is {}", patient.cudnn->version, name, root),
                            how_to_override(patient)});
    }
}

// Reports those that name no folder, and returns those that do.
Strings existing_roots(const Patient& patient, std::span<const char* const> names, Findings& findings) {
    Strings existing;
    for (const char* name : names) {
        const Path root = patient.context.variables().get(name);
        if (is_folder(root)) {
            existing.emplace_back(name);
        } else if (!root.empty()) {
            findings.push_back({"stale-variable", Severity::warning,
                                fmt::format("{} is {}, which is not a folder", name, root),
                                "delete it from your start-up files or the system's settings, and open a new shell"});
        }
    }
    return existing;
}

// The name of a library in `folder` that would be loaded in place of the selection's.
std::optional<std::string> rival_library(const Patient& patient, const Path& folder) {
    for (const auto& ours : patient.activation->locations.libraries) {
        for (const auto& name : list_folder(ours)) {
            const bool is_loadable = name.ends_with(".dll") || contains(name, ".so.");
            if (!is_loadable || !(is_cudnn_file(name) || is_cuda_library(patient.knowledge, name))) continue;
            const Path theirs = folder / name;
            // On Windows a view may hold copies.
            const bool is_same = is_same_file(theirs, ours / name) || (on_windows && is_copy_of(theirs, ours / name));
            if (is_file(theirs) && !is_same) return name;
        }
    }
    return std::nullopt;
}

}  // namespace

void check_hook(const Patient& patient, Findings& findings) {
    if (!patient.activation || patient.catalog.toolkits.empty() || is_integrated(patient)) return;
    const auto shell = detect_shell(patient.context.variables());
    const bool can_load = shell && !shell->loading_line.empty();
    findings.push_back(
        {"hook-not-loaded", Severity::warning,
         "this shell has not loaded cudaenv, so only `cudaenv exec` and the shims follow the selection",
         "cudaenv setup, then open a new shell" + (can_load ? "; for this one: " + shell->loading_line : "")});
}

void check_nvcc_on_path(const Patient& patient, Findings& findings) {
    if (!patient.has_selected_toolkit()) return;
    const auto nvcc = find_program("nvcc", patient.context.variables());
    if (!nvcc || is_shim(*nvcc) || patient.is_own_nvcc(*nvcc)) return;
    findings.push_back(
        {"nvcc-shadowed", error_if(is_integrated(patient)),
         fmt::format("`nvcc` runs {}, not the selected CUDA {}", *nvcc, patient.toolkit->name),
         is_integrated(patient)
             ? fmt::format("take {} off PATH, or load cudaenv after the line that adds it", nvcc->parent_path())
             : how_to_override(patient)});
}

void check_variables(const Patient& patient, Findings& findings) {
    check_toolkit_roots(patient, existing_roots(patient, toolkit_variables, findings), findings);
    check_cuda_compiler_variable(patient, findings);
    check_cudnn_roots(patient, existing_roots(patient, cudnn_variables, findings), findings);
}

void check_library_order(const Patient& patient, Findings& findings) {
    if (!patient.has_selected_toolkit() || !patient.activation->library_path) return;
    for (const auto& folder : patient.variables.folders(library_path_variable)) {
        if (holds(patient.activation->locations.libraries, folder)) return;
        if (const auto name = rival_library(patient, folder)) {
            findings.push_back({"library-shadowed", Severity::error,
                                fmt::format("{} is loaded in place of the selection's {}", folder / *name, *name),
                                fmt::format("take {} off {}, or load cudaenv after the line that adds it", folder,
                                            library_path_variable)});
        }
    }
}

}  // namespace cudaenv::doctor
