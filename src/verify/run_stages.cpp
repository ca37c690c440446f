#include "machine/fit.hpp"
#include "verify/subject.hpp"
#include "verify/workloads.hpp"

namespace cudaenv {
namespace {

constexpr std::chrono::seconds kernel_limit{60};
constexpr std::chrono::seconds library_limit{180};

using Outcome = std::optional<Problem>;

// Has that GPU read the first file and write the second.
using Launcher = std::function<Outcome(const Gpu& gpu, const std::string& input, const std::string& output)>;

Outcome compare_with_cpu(const Gpu& gpu, const std::string& files, const Workload& work, const Launcher& launch) {
    write_floats(files + ".in", work.input);
    if (auto problem = launch(gpu, files + ".in", files + ".out")) return problem;
    const std::string difference = describe_difference(work.expected, read_floats(files + ".out"));
    if (difference.empty()) return std::nullopt;
    return Problem{difference,
                   {by_hand("the GPU or its driver is faulty: reboot, and look for errors in nvidia-smi -q")}};
}

Problem launch_problem(const Subject& subject, const std::string& cause) {
    // The runtime has numbered its errors as the driver does since CUDA 10.1.
    const bool driver_code = !cause.starts_with("cuda") || subject.toolkit.version >= Version{10, 1};
    const auto advice = driver_advice(subject.knowledge, Version::leading(after(cause, "failed with error "))[0]);
    if (advice && driver_code) return {cause + ": " + advice->cause, advice->fixes};
    return {
        cause,
        {by_hand(
            "see whether nvidia-smi shows the GPU as well and idle; CUDAENV_TIMEOUT allows a slow one more seconds")}};
}

Problem with_registered_toolkits(const Subject& subject, const Gpu& gpu, Problem misfit) {
    Strings registered;
    for (const auto& toolkit : subject.context.catalog().toolkits) {
        if (!gpu_misfit(subject.knowledge, gpu, toolkit.version)) registered.push_back(toolkit.name);
    }
    if (!registered.empty()) misfit.fixes.front().advice += " (registered: " + join(registered, ", ") + ")";
    return misfit;
}

Outcome compute_with_library(const Subject& subject, const Strings& task, const std::string& fix) {
    const ChildAnswer answer = subject.ask(task, library_limit);
    if (answer.value) return std::nullopt;
    return Problem{answer.problem,
                   {by_hand(fix + "; a library that is older than the GPU first translates its code for "
                                  "many minutes, which CUDAENV_TIMEOUT can allow")}};
}

// One GPU that fails does not keep the others from being tried.
bool run_on_each(const Subject& subject, const char* stage, const std::string& what, Workload (*fresh_work)(),
                 const Launcher& launch, Report& report) {
    Strings right;
    Strings details;
    Strings fixes;
    for (const auto& gpu : subject.gpus) {
        const Path files = subject.scratch.path() / fmt::format("{}-{}", stage, gpu.index);
        if (const Outcome problem = compare_with_cpu(gpu, files.string(), fresh_work(), launch)) {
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

bool run_kernel(const Subject& subject, const Build& build, Report& report) {
    const auto launch = [&](const Gpu& gpu, const std::string& input, const std::string& output) -> Outcome {
        const auto misfit = gpu_misfit(subject.knowledge, gpu, subject.cuda);
        if (misfit && misfit->code == "gpu-too-old") return with_registered_toolkits(subject, gpu, *misfit);
        const std::string index = std::to_string(gpu.index);
        if (!build.program.empty()) {
            const Finished finished = subject.run(
                build.program, {index, std::to_string(matrix_size), name_of(input), name_of(output)}, kernel_limit);
            return finished.succeeded() ? Outcome() : launch_problem(subject, describe_failure(finished));
        }
        const ChildAnswer answer =
            subject.ask({"multiply", index, build.images.at(gpu.capability).string(), input, output}, kernel_limit);
        return answer.value ? Outcome() : launch_problem(subject, answer.problem);
    };
    return run_on_each(subject, stage_name::run, "the matrix product", fresh_matrix_product, launch, report);
}

void run_convolution(const Subject& subject, Report& report) {
    const auto launch = [&](const Gpu& gpu, const std::string& input, const std::string& output) {
        return compute_with_library(subject,
                                    {"convolve", std::to_string(gpu.index), subject.cudnn_library(), input, output},
                                    "select a cuDNN that supports this GPU, and a toolkit with cuBLAS");
    };
    run_on_each(subject, stage_name::convolution, "cuDNN's convolution", fresh_convolution, launch, report);
}

void run_cublas(const Subject& subject, const std::string& library, Report& report) {
    const auto launch = [&](const Gpu& gpu, const std::string& input, const std::string& output) {
        const auto misfit = gpu_misfit(subject.knowledge, gpu, subject.cuda);
        return compute_with_library(
            subject, {"cublas", std::to_string(gpu.index), library, input, output},
            misfit ? describe_fixes(misfit->fixes) : "see that the GPU has free memory, or install the toolkit again");
    };
    run_on_each(subject, stage_name::cublas, "cuBLAS's matrix product", fresh_matrix_product, launch, report);
}

}  // namespace cudaenv
