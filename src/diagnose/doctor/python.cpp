#include "diagnose/doctor/checks.hpp"
#include "diagnose/inspect.hpp"
#include "knowledge/libraries.hpp"
#include "platform/files.hpp"
#include "select/python_environment.hpp"

namespace cudaenv::doctor {
namespace {

// The driver's own checks report its library, and those for Windows their DLLs.
Strings missing_libraries(const Patient& patient, const Inspection& inspection) {
    Strings names;
    for (const auto& dependency : inspection.dependencies) {
        if (dependency.state != Dependency::State::missing || dependency.optional) continue;
        const auto library = identify_library(patient.knowledge, dependency.name);
        if (library && library->supplier != LibraryName::Supplier::driver) add_once(names, dependency.name);
    }
    return names;
}

// Empty when the selection suits it.
std::string unmet_need(const Patient& patient, const Needs& needs) {
    if (needs.brings_own_cuda) return {};
    if (patient.toolkit && !needs.cuda.empty() && !needs.accepts_cuda(patient.toolkit->version))
        return fmt::format("CUDA {}, not {}", describe_series(needs.cuda), patient.toolkit->version.first(2));
    if (patient.cudnn && !needs.cudnn.empty() && !needs.accepts_cudnn(patient.cudnn->version))
        return fmt::format("cuDNN {}, not {}", needs.cudnn, patient.cudnn->version);
    return {};
}

void report_needs(const Patient& patient, const Path& environment, const Inspection& inspection, Findings& findings) {
    const Strings missing = missing_libraries(patient, inspection);
    const std::string fix = fmt::format("cudaenv local --for {}", as_typed(environment));
    if (inspection.conflicting) {
        findings.push_back({"environment-problem", error_if(!missing.empty()), join(inspection.problems, "; "),
                            "install builds of these packages for one CUDA, or give each its own environment"});
    } else if (const auto need = unmet_need(patient, inspection.needs); !need.empty()) {
        // It may still find its libraries elsewhere on the machine.
        findings.push_back({"environment-needs-other-cuda", error_if(!missing.empty() || !inspection.problems.empty()),
                            fmt::format("the Python environment {} needs {}", environment, need), fix});
    } else if (!missing.empty()) {
        findings.push_back({"environment-lacks-library", Severity::error,
                            fmt::format("the Python environment {} cannot load {}", environment, join(missing, ", ")),
                            fix});
    } else if (!inspection.problems.empty()) {
        findings.push_back({"environment-problem", Severity::warning, join(inspection.problems, "; "),
                            fmt::format("see `cudaenv inspect {}`", as_typed(environment))});
    }
}

bool is_of_selection(const Patient& patient, const Path& file) {
    if (!patient.has_selected_toolkit()) return false;
    return std::ranges::any_of(patient.activation->locations.libraries,
                               [&](const Path& folder) { return is_same_file(file, folder / file.filename()); });
}

// One finding, since one folder usually shadows them all.
void report_shadowed(const Patient& patient, const Inspection& inspection, Findings& findings) {
    const auto shadowed = std::ranges::find(inspection.dependencies, Dependency::State::shadowed, &Dependency::state);
    if (shadowed == inspection.dependencies.end()) return;
    const auto others =
        std::ranges::count(inspection.dependencies, Dependency::State::shadowed, &Dependency::state) - 1;
    findings.push_back(
        {"library-shadowed", Severity::error,
         fmt::format("{} is loaded in place of the Python environment's own {}{}", shadowed->file, shadowed->own_copy,
                     others == 0 ? "" : fmt::format(", and {} more likewise", others)),
         is_of_selection(patient, shadowed->file) && patient.activation->library_path
             ? fmt::format("cudaenv local {} --library-path off", patient.toolkit->name)
             : fmt::format("take {} off {}", shadowed->file.parent_path(), library_path_variable)});
}

}  // namespace

void check_python_environment(const Patient& patient, Findings& findings) {
    const Path environment = active_environment(patient.variables);
    if (!patient.activation || !is_folder(environment)) return;
    const Inspection inspection = inspect_path(patient.context, environment, patient.variables);
    report_needs(patient, environment, inspection, findings);
    report_shadowed(patient, inspection, findings);
}

}  // namespace cudaenv::doctor
