#include "cudnn/builds.hpp"
#include "diagnose/doctor/checks.hpp"
#include "knowledge/architectures.hpp"

namespace cudaenv::doctor {
namespace {

bool is_certain(const Knowledge& knowledge, const Version& capability) {
    for (const auto& row : knowledge.rows("architectures", "architecture")) {
        if (version_in(row, "capability") == capability) return !is_doubtful(row);
    }
    return false;
}

std::optional<Finding> misfit_with_toolkit(const Patient& patient, const Gpu& gpu) {
    const Version cuda = patient.toolkit->version.first(2);
    const GpuFit fit = gpu_fit(patient.knowledge, cuda, gpu.capability);
    const auto architecture = find_architecture(patient.knowledge, gpu.capability);
    if (fit == GpuFit::too_old) {
        return Finding{"gpu-too-old", error_if(is_certain(patient.knowledge, gpu.capability)),
                       fmt::format("{} is too old for CUDA {}", gpu.title(), cuda),
                       "select " + (architecture ? architecture->toolkits() : "an older CUDA")};
    }
    if (fit != GpuFit::ptx_only) return std::nullopt;
    return Finding{
        "gpu-too-new", Severity::warning,
        fmt::format("{} is newer than CUDA {}{}: only code that comes with PTX runs, after a slow start, and "
                    "NVIDIA's libraries may fail",
                    gpu.title(), cuda, patient.cudnn ? " and its cuDNN" : ""),
        "select " + (architecture ? architecture->toolkits() : "a newer CUDA")};
}

std::optional<Finding> misfit_with_cudnn(const Patient& patient, const Gpu& gpu) {
    if (!patient.cudnn) return std::nullopt;
    const auto lowest = lowest_capability(patient.knowledge, patient.cudnn->version);
    if (gpu.capability >= lowest.capability) return std::nullopt;
    return Finding{"gpu-too-old", error_if(!lowest.doubtful),
                   fmt::format("{} is too old for cuDNN {}, which needs compute capability {}", gpu.title(),
                               patient.cudnn->version, lowest.capability),
                   "select an older cuDNN with --cudnn"};
}

}  // namespace

void check_gpus(const Patient& patient, Findings& findings) {
    if (!patient.toolkit) return;
    Findings misfits;
    std::vector<Version> seen;
    bool one_fits = false;
    for (const auto& gpu : patient.driver.gpus) {
        if (holds(seen, gpu.capability)) continue;
        seen.push_back(gpu.capability);
        auto misfit = misfit_with_toolkit(patient, gpu);
        if (!misfit) misfit = misfit_with_cudnn(patient, gpu);
        if (misfit) misfits.push_back(*misfit);
        one_fits = one_fits || !misfit;
    }
    for (auto& misfit : misfits) {
        // An old card often only drives the screen.
        if (one_fits) {
            misfit.severity = Severity::warning;
            misfit.fix += ", or leave it out with CUDA_VISIBLE_DEVICES";
        }
        findings.push_back(misfit);
    }
}

}  // namespace cudaenv::doctor
