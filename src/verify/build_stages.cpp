#include "discover/recognise.hpp"
#include "install/sources.hpp"
#include "machine/fit.hpp"
#include "platform/files.hpp"
#include "select/toolset_choice.hpp"
#include "select/visual_studio.hpp"
#include "util/embedded.hpp"
#include "verify/compiling_project.hpp"
#include "verify/subject.hpp"

namespace cudaenv {
namespace {

constexpr std::chrono::seconds compile_limit{180};

// For each compute capability here that the toolkit can serve, its targets, best first.
using Targets = std::map<Version, Strings>;

Targets choose_targets(const Subject& subject) {
    const Version& cuda = subject.toolkit.version;
    Targets targets;
    for (const auto& gpu : subject.gpus) {
        auto fitting = targets_for(subject.knowledge, cuda, gpu.capability);
        if (!fitting.empty()) targets.emplace(gpu.capability, std::move(fitting));
    }
    if (targets.empty()) targets.emplace(Version(), targets_for(subject.knowledge, cuda));
    if (targets.begin()->second.empty()) {
        throw Error(fmt::format("no GPU architecture is known for CUDA {}", cuda),
                    {by_hand("add an [[architecture]] row to a file in registry.d")});
    }
    return targets;
}

std::string describe_target(const std::string& name) {
    return name.starts_with("sm_") ? name : name + " (PTX)";
}

Path probe_program(const Subject& subject) {
    return subject.scratch.path() / program_file("probe");
}

void write_probe_sources(const Subject& subject) {
    for (const auto& file : embedded_files()) {
        const auto name = after(file.path, "src/verify/probes/");
        if (!name.empty()) File::create(subject.scratch.path() / std::string(name)).write(file.content);
    }
}

// Builds as a user would, and then the probe. It names no folder, so it finds what the user's own builds would.
Finished build_with_nvcc(const Subject& subject, const Path& nvcc, const Targets& targets, const Strings& ccbin) {
    Strings arguments = ccbin;
    append(arguments, {"-o", program_file("plain"), "plain_build.cu"});
    if (Finished plain = subject.run(nvcc, arguments, compile_limit); !plain.succeeded()) return plain;

    arguments = ccbin;
    append(arguments, {"-cudart", "shared"});
    for (const auto& entry : targets) {
        const std::string& best = entry.second.front();
        add_once(arguments, fmt::format("--generate-code=arch={},code={}", replace_all(best, "sm_", "compute_"), best));
    }
    if (subject.cudnn.places.contains("include/cudnn.h")) arguments.emplace_back("-DWITH_CUDNN");
    append(arguments, {"-o", program_file("probe"), "runtime_probe.cu"});
    Finished probe = subject.run(nvcc, arguments, compile_limit);
    if (probe.succeeded() && !is_file(probe_program(subject))) probe = {.status = 1, .output = "it wrote no program"};
    return probe;
}

// What came of trying nvcc as it is, and then with each other host compiler.
struct NvccAttempts {
    std::vector<CompilerCandidate> candidates;
    bool built = false;
    std::optional<HostCompiler> chosen;
    std::optional<HostCompiler> fitting;  // the first that nvcc should accept, though it then failed
    Finished failure;                     // with that one
    Strings refusals;                     // why each before the chosen one was of no use
};

NvccAttempts try_nvcc(const Subject& subject, const Path& nvcc, const Targets& targets) {
    write_probe_sources(subject);
    NvccAttempts attempts{subject.compilers().candidates()};
    for (const auto& candidate : attempts.candidates) {
        auto [compiler, refusal, may_work] = subject.compilers().judge(candidate);
        const bool plain = attempts.refusals.empty();
        // Visual Studio's other toolsets would get the headers of the selected one.
        if (plain || (may_work && !on_windows)) {
            const Finished finished = build_with_nvcc(
                subject, nvcc, targets, plain ? Strings() : Strings{"-ccbin", candidate.program.string()});
            attempts.built = finished.succeeded();
            if (attempts.built) {
                attempts.chosen = compiler;
                break;
            }
            if (compiler && refusal.empty()) {
                refusal = fmt::format("nvcc failed with {}: {}", compiler->title(), describe_failure(finished));
                if (!attempts.fitting) std::tie(attempts.fitting, attempts.failure) = std::tie(compiler, finished);
            }
        }
        if (!refusal.empty() || plain) attempts.refusals.push_back(refusal);
    }
    return attempts;
}

Fixes host_compiler_fix(const Subject& subject, const NvccAttempts& attempts) {
    return subject.compilers().how_to_change(subject.activation.locations.names_compiler,
                                             attempts.candidates.front().setting,
                                             attempts.chosen ? attempts.chosen->program : Path());
}

Problem own_builds_fail(const std::string& cause, const Fixes& fixes) {
    return {"your own builds would still fail: " + cause, fixes};
}

Build report_nvcc_build(const Subject& subject, const Targets& targets, const NvccAttempts& attempts, Report& report) {
    Strings built;
    for (const auto& entry : targets) add_once(built, describe_target(entry.second.front()));
    const std::string compiler = attempts.chosen ? attempts.chosen->title() : "the one that nvcc finds";
    report.pass(stage_name::host_compiler, compiler);
    report.pass(stage_name::compile, "nvcc built and linked a matrix product for " + join(built, ", "));
    report.compiled_with = "nvcc";
    if (!attempts.refusals.empty()) {
        report.warn(stage_name::host_compiler,
                    own_builds_fail(attempts.refusals.front() + "; this check used " + compiler,
                                    host_compiler_fix(subject, attempts)));
    }
    const Version& named = subject.activation.selection.request.choice.gcc;
    const std::string& setting = attempts.candidates.front().setting;
    if (!on_windows && subject.activation.locations.names_compiler && !setting.empty() && attempts.chosen &&
        attempts.chosen->version != named[0]) {
        report.warn(stage_name::host_compiler,
                    {fmt::format("GCC {} is selected, but {} gives nvcc {}", named, setting, compiler),
                     {by_hand(how_to_unset(setting))}});
    }
    // CMake passes CUDAHOSTCXX to nvcc, and Makefiles do the same with NVCC_CCBIN.
    for (const auto& candidate : std::span(attempts.candidates).subspan(1)) {
        if (candidate.setting.empty()) continue;
        if (const auto judged = subject.compilers().judge(candidate); !judged.may_work) {
            report.warn(stage_name::host_compiler,
                        own_builds_fail(fmt::format("{} is set, and {}", candidate.setting, judged.refusal),
                                        {by_hand(how_to_unset(candidate.setting))}));
        }
    }
    return {probe_program(subject)};
}

std::optional<Problem> missing_for(const Subject& subject) {
    return missing_visual_studio(subject.context, subject.cuda, subject.activation.exact_choice());
}

void report_no_host_compiler(const Subject& subject, const NvccAttempts& attempts, bool strict, Report& report) {
    // Visual Studio takes gigabytes, and running a framework does not need it.
    if (on_windows && !strict &&
        !project_compiles(subject.context, subject.activation.selection.request).value_or(false))
        return report.skip(stage_name::host_compiler, "NVRTC compiles, and needs none");
    const auto missing = missing_for(subject);
    report.skip(stage_name::host_compiler, "none is usable, so NVRTC compiles: " + join(attempts.refusals, "; "));
    report.warn(stage_name::host_compiler,
                own_builds_fail((missing ? missing->cause : attempts.refusals.front()) + "; this check used NVRTC",
                                missing ? missing->fixes : host_compiler_fix(subject, attempts)));
}

void report_broken_nvcc(const Subject& subject, const NvccAttempts& attempts, Report& report) {
    constexpr std::size_t most_lines = 12;
    Strings log = split_lines(trim(attempts.failure.output));
    log.resize(std::min(log.size(), most_lines));
    report.pass(stage_name::host_compiler, attempts.fitting->title());
    Problem problem{join(attempts.refusals, "; "), {by_hand("if a file of the toolkit is missing, install it again")}};
    append(problem.fixes, host_compiler_fix(subject, attempts));
    if (const auto glibc = glibc_misfit(subject.knowledge, subject.variables, subject.toolkit))
        problem = {problem.cause, glibc->fixes, {glibc->cause}};
    report.fail(stage_name::compile, problem, log);
}

std::optional<Build> build_with_nvrtc(const Subject& subject, const Path& nvrtc, const Targets& targets,
                                      Report& report) {
    Build build;
    Strings built;
    for (const auto& [capability, choices] : targets) {
        const Path image = subject.scratch.path() / ("kernel-" + capability.text() + "-image");
        Strings task{"nvrtc", name_of(nvrtc), image.string()};
        for (const auto& target : choices) {
            if (!target.starts_with("sm_") || !subject.takes_ptx) task.push_back(target);
        }
        const ChildAnswer answer = subject.ask(task, compile_limit);
        if (!answer.value) {
            report.fail(stage_name::compile, {fmt::format("NVRTC ({}) failed: {}", nvrtc, answer.problem),
                                              {by_hand("install the toolkit again")}});
            return std::nullopt;
        }
        build.images.emplace(capability, image);
        build.nvrtc = answer.value->text("file");
        add_once(built, describe_target(answer.value->text("target")));
    }
    report.pass(stage_name::compile, "NVRTC compiled a matrix product for " + join(built, ", "));
    report.compiled_with = "nvrtc";
    return build;
}

// The user's source may be where this very toolkit came from.
Fix get_toolkit(const Subject& subject) {
    const bool source_has_nvcc = has_nvcc(subject.knowledge, install_source(subject.context, ""), subject.cuda);
    return by_running(fmt::format("cudaenv install {}{}", subject.cuda, source_has_nvcc ? "" : " --source nvidia"));
}

}  // namespace

std::optional<Build> build_kernel(Subject& subject, const VerifyOptions& options, Report& report) {
    const bool nvrtc_only = options.nvrtc_only;
    const Targets targets = choose_targets(subject);
    const auto nvrtc = subject.library("nvrtc");
    const auto nvcc = subject.activation.tool("nvcc");
    if (nvrtc_only) {
        report.skip(stage_name::host_compiler, "--nvrtc was given");
    } else if (nvcc && !has_headers(subject.layout)) {
        report.skip(stage_name::host_compiler, "no compiler can do without the headers");
        report.fail(stage_name::compile,
                    {"this toolkit has an nvcc, but no CUDA headers such as cuda_runtime.h", {get_toolkit(subject)}});
        return std::nullopt;
    } else if (nvcc) {
        subject.variables = variables_for_builds(subject.context, subject.activation);
        const NvccAttempts attempts = try_nvcc(subject, *nvcc, targets);
        if (attempts.built) return report_nvcc_build(subject, targets, attempts, report);
        if (attempts.fitting) {
            report_broken_nvcc(subject, attempts, report);
            return std::nullopt;
        }
        if (!nvrtc) {
            report.fail(stage_name::host_compiler,
                        missing_for(subject).value_or(
                            Problem{join(attempts.refusals, "; "), host_compiler_fix(subject, attempts)}));
            report.skip(stage_name::compile, "nvcc has no host compiler, and the toolkit has no NVRTC");
            return std::nullopt;
        }
        report_no_host_compiler(subject, attempts, options.strict, report);
    } else if (subject.toolkit.compiler) {
        report.skip(stage_name::host_compiler, "there is no nvcc to run");
        report.fail(stage_name::compile,
                    {"this toolkit had an nvcc, which is gone or cannot be run",
                     {by_hand("install it again"),
                      by_running("cudaenv add " + as_typed(subject.toolkit.root), "to do without nvcc")}});
        return std::nullopt;
    } else {
        report.skip(stage_name::host_compiler, "this toolkit has no nvcc");
        if (nvrtc)
            report.warn(stage_name::compile,
                        own_builds_fail("this toolkit has no nvcc; this check used NVRTC", {get_toolkit(subject)}));
    }
    if (nvrtc) return build_with_nvrtc(subject, *nvrtc, targets, report);
    report.fail(stage_name::compile, {nvrtc_only ? "this toolkit has no NVRTC"
                                                 : "this toolkit has neither nvcc nor NVRTC, so no kernel can be built",
                                      {get_toolkit(subject)}});
    return std::nullopt;
}

}  // namespace cudaenv
