#include "knowledge/hardware.hpp"
#include "machine/fit.hpp"
#include "verify/subject.hpp"
#include "verify/workloads.hpp"

namespace cudaenv {
namespace {

constexpr std::chrono::seconds kernel_limit{60};
constexpr std::chrono::seconds library_limit{180};

using Outcome = std::optional<Problem>;

// Reads the first file and writes the second.
using Launcher = std::function<Outcome(const std::string& input, const std::string& output)>;

Outcome compare_with_cpu(const Subject& subject, const std::string& name, const Workload& work,
                         const Launcher& launch) {
    const std::string files = (subject.scratch() / name).string();
    write_floats(files + ".in", work.input);
    if (auto problem = launch(files + ".in", files + ".out")) return problem;
    const std::string difference = describe_difference(work.expected, read_floats(files + ".out"));
    if (difference.empty()) return std::nullopt;
    return Problem{difference,
                   {by_hand("the GPU or its driver is faulty: reboot, and look for errors in nvidia-smi -q")}};
}

Problem launch_problem(const Subject& subject, const std::string& cause) {
    // The runtime has numbered its errors as the driver does since CUDA 10.1.
    const bool driver_code = !cause.starts_with("cuda") || subject.toolkit().version >= Version{10, 1};
    const auto advice = driver_advice(subject.knowledge(), Version::leading(after(cause, "failed with error "))[0]);
    if (advice && driver_code) return {cause + ": " + advice->cause, advice->fixes};
    return {
        cause,
        {by_hand(
            "see whether nvidia-smi shows the GPU as well and idle; CUDAENV_TIMEOUT allows a slow one more seconds")}};
}

Problem with_registered_toolkits(const Subject& subject, const Gpu& gpu, Problem misfit) {
    Strings registered;
    for (const auto& toolkit : subject.context().catalog().toolkits) {
        if (!gpu_misfit(subject.knowledge(), gpu, toolkit.version)) registered.push_back(toolkit.name);
    }
    if (!registered.empty()) misfit.fixes.front().advice += " (registered: " + join(registered, ", ") + ")";
    return misfit;
}

Outcome multiply_on(const Subject& subject, const Build& build, const Gpu& gpu) {
    const auto misfit = gpu_misfit(subject.knowledge(), gpu, subject.toolkit().version);
    if (misfit && misfit->code == "gpu-too-old") return with_registered_toolkits(subject, gpu, *misfit);
    const std::string index = std::to_string(gpu.index);
    const Launcher launch = [&](const std::string& input, const std::string& output) -> Outcome {
        if (!build.program.empty()) {
            const Finished finished = subject.run(
                build.program, {index, std::to_string(matrix_size), name_of(input), name_of(output)}, kernel_limit);
            return finished.succeeded() ? Outcome() : launch_problem(subject, describe_failure(finished));
        }
        const ChildAnswer answer =
            subject.ask({"multiply", index, build.images.at(gpu.capability).string(), input, output}, kernel_limit);
        return answer.value ? Outcome() : launch_problem(subject, answer.problem);
    };
    return compare_with_cpu(subject, "product-" + index, fresh_matrix_product(), launch);
}

Outcome compute_with_library(const Subject& subject, const Gpu& gpu, const std::string& task,
                             const std::string& library, const Workload& work, const std::string& fix) {
    const std::string index = std::to_string(gpu.index);
    const Launcher launch = [&](const std::string& input, const std::string& output) -> Outcome {
        const ChildAnswer answer = subject.ask({task, index, library, input, output}, library_limit);
        if (answer.value) return std::nullopt;
        return Problem{answer.problem,
                       {by_hand(fix + "; a library that is older than the GPU first translates its code for "
                                      "many minutes, which CUDAENV_TIMEOUT can allow")}};
    };
    return compare_with_cpu(subject, task + "-" + index, work, launch);
}

// One GPU that fails does not keep the others from being tried.
bool run_on_each(const Hardware& hardware, const char* stage, const std::string& what,
                 const std::function<Outcome(const Gpu&)>& attempt, Report& report) {
    Strings right;
    Strings details;
    Strings fixes;
    for (const auto& gpu : hardware.gpus) {
        if (const Outcome problem = attempt(gpu)) {
            details.push_back(problem->code.empty() ? gpu.title() + ": " + problem->cause : problem->cause);
            add_once(fixes, describe_fixes(problem->fixes));
        } else {
            right.push_back(gpu.title());
        }
    }
    if (!right.empty()) details.push_back(fmt::format("{} equals the CPU's on {}", what, join(right, ", ")));
    if (fixes.empty()) {
        report.pass(stage, join(details, "; "));
    } else {
        report.fail(stage, {join(details, "; "), {by_hand(join(fixes, "; "))}});
    }
    return fixes.empty();
}

}  // namespace

bool run_kernel(const Subject& subject, const Hardware& hardware, const Build& build, Report& report) {
    const auto attempt = [&](const Gpu& gpu) { return multiply_on(subject, build, gpu); };
    return run_on_each(hardware, stage_name::run, "the matrix product", attempt, report);
}

void run_convolution(const Subject& subject, const Hardware& hardware, Report& report) {
    const auto attempt = [&](const Gpu& gpu) {
        return compute_with_library(subject, gpu, "convolve", subject.cudnn_library(), fresh_convolution(),
                                    "select a cuDNN that supports this GPU, and a toolkit with cuBLAS");
    };
    run_on_each(hardware, stage_name::convolution, "cuDNN's convolution", attempt, report);
}

void run_cublas(const Subject& subject, const Hardware& hardware, Report& report) {
    const auto attempt = [&](const Gpu& gpu) {
        const auto misfit = gpu_misfit(subject.knowledge(), gpu, subject.toolkit().version);
        return compute_with_library(
            subject, gpu, "cublas", name_of(subject.library("cublas").value_or(Path())), fresh_matrix_product(),
            misfit ? describe_fixes(misfit->fixes) : "see that the GPU has free memory, or install the toolkit again");
    };
    run_on_each(hardware, stage_name::cublas, "cuBLAS's matrix product", attempt, report);
}

}  // namespace cudaenv
