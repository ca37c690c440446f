#include "platform/files.hpp"
#include "util/embedded.hpp"
#include "verify/host_compilers.hpp"
#include "verify/stages.hpp"

namespace cudaenv {
namespace {

constexpr std::chrono::seconds compile_limit{180};

// For each compute capability here that the toolkit can serve, its targets, best first.
using Targets = std::map<Version, std::vector<Target>>;

Targets choose_targets(const Subject& subject, const Hardware& hardware) {
    const Version& cuda = subject.toolkit().version;
    Targets targets;
    for (const auto& gpu : hardware.gpus) {
        auto fitting = targets_for(subject.knowledge(), cuda, gpu.capability);
        if (!fitting.empty()) targets.emplace(gpu.capability, std::move(fitting));
    }
    if (targets.empty()) targets.emplace(Version(), targets_for(subject.knowledge(), cuda));
    if (targets.begin()->second.empty()) {
        throw Error(fmt::format("no GPU architecture is known for CUDA {}", cuda),
                    {"add an [[architecture]] row to a file in registry.d"});
    }
    return targets;
}

std::string describe_target(const std::string& name) {
    return name.starts_with("sm_") ? name : name + " (PTX)";
}

Path probe_program(const Subject& subject) {
    return subject.scratch() / program_file("probe");
}

void write_probe_sources(const Subject& subject) {
    for (const auto& file : embedded_files()) {
        const auto name = after(file.path, "src/verify/probes/");
        if (!name.empty()) File::create(subject.scratch() / std::string(name)).write(file.content);
    }
}

// It names no folder of headers or libraries, so it finds what the user's own builds would.
Strings nvcc_arguments(const Subject& subject, const HostCompiler& compiler, const Targets& targets) {
    Strings arguments{"-ccbin", compiler.program.string(), "-cudart", "shared"};
    for (const auto& entry : targets) {
        const Target& best = entry.second.front();
        add_once(arguments, fmt::format("--generate-code=arch={},code={}", best.virtual_name(), best.name()));
    }
    if (subject.cudnn().places.contains("include/cudnn.h")) arguments.emplace_back("-DWITH_CUDNN");
    append(arguments, {"-o", program_file("probe"), "runtime_probe.cu"});
    return arguments;
}

// What came of trying nvcc with each host compiler.
struct NvccAttempts {
    std::optional<HostCompiler> chosen;
    std::optional<HostCompiler> accepted;  // the first that nvcc accepts, though it then failed to compile
    Finished failure;                      // of that one
    Strings refusals;                      // why each before the chosen one was of no use
    std::string setting;                   // the variable that names the user's own compiler
};

// Empty when nvcc may accept it.
std::string version_refusal(const Subject& subject, const HostCompiler& compiler) {
    const Version& cuda = subject.toolkit().version;
    const auto range = accepted_compilers(subject.knowledge(), subject.layout(), cuda, compiler.family);
    if (!range || range->doubtful || range->covers(compiler.version) || allows_any_compiler(subject.variables()))
        return {};
    const bool too_new = compiler.version > range->newest;
    return fmt::format("{} is too {} for CUDA {}, which takes {} {} {}", compiler.title(), too_new ? "new" : "old",
                       cuda.first(2), to_text(compiler.family), too_new ? "up to" : "from",
                       too_new ? range->newest : range->oldest);
}

// Returns why this candidate is of no use; empty when it built the probe.
std::string try_compiler(const Subject& subject, const Path& nvcc, const Targets& targets,
                         const CompilerCandidate& candidate, NvccAttempts& attempts) {
    if (candidate.program.empty()) return candidate.name + " was not found";
    const auto compiler = identify_compiler(candidate.program, subject.variables());
    if (!compiler) return fmt::format("{} does not work as a C++ compiler", candidate.program);
    if (auto refusal = version_refusal(subject, *compiler); !refusal.empty()) return refusal;

    const Finished finished = subject.run(nvcc, nvcc_arguments(subject, *compiler, targets), compile_limit);
    if (finished.succeeded() && is_file(probe_program(subject))) {
        attempts.chosen = compiler;
        return {};
    }
    if (!attempts.accepted) {
        attempts.accepted = compiler;
        attempts.failure = finished;
    }
    return fmt::format("nvcc failed with {}: {}", compiler->title(),
                       finished.succeeded() ? "it wrote no program" : describe_failure(finished));
}

NvccAttempts try_nvcc(const Subject& subject, const Path& nvcc, const Targets& targets) {
    write_probe_sources(subject);
    const auto candidates =
        find_host_compilers(subject.layout(), subject.activation().locations.host_compiler, subject.variables());
    NvccAttempts attempts;
    attempts.setting = candidates.front().setting;
    for (const auto& candidate : candidates) {
        const std::string refusal = try_compiler(subject, nvcc, targets, candidate, attempts);
        if (attempts.chosen) break;
        attempts.refusals.push_back(refusal);
    }
    return attempts;
}

std::string host_compiler_fix(const Subject& subject, const NvccAttempts& attempts) {
    std::string store = how_to_store_compiler(subject.toolkit().root,
                                              attempts.chosen ? attempts.chosen->program : "PROGRAM", attempts.setting);
    if (attempts.chosen) return store;
    const auto family = on_windows ? CompilerFamily::msvc : CompilerFamily::gcc;
    const auto range = accepted_compilers(subject.knowledge(), subject.layout(), subject.toolkit().version, family);
    return fmt::format("install {}{}, then {}", to_text(family),
                       range ? fmt::format(" {} or older", range->newest) : "", store);
}

Build report_nvcc_build(const Subject& subject, const Targets& targets, const NvccAttempts& attempts, Report& report) {
    Strings built;
    for (const auto& entry : targets) add_once(built, describe_target(entry.second.front().name()));
    report.pass(stage_name::host_compiler, attempts.chosen->title());
    report.pass(stage_name::compile, "nvcc built and linked a matrix product for " + join(built, ", "));
    report.compiled_with = "nvcc";
    if (!attempts.refusals.empty()) {
        report.warnings.push_back({fmt::format("your own builds would still fail: {}; this check used {}",
                                               attempts.refusals.front(), attempts.chosen->title()),
                                   host_compiler_fix(subject, attempts)});
    }
    return {probe_program(subject)};
}

void report_nvcc_failure(const Subject& subject, const NvccAttempts& attempts, Report& report) {
    if (!attempts.accepted) {
        report.fail(stage_name::host_compiler, join(attempts.refusals, "; "), host_compiler_fix(subject, attempts));
        report.skip(stage_name::compile, "nvcc has no host compiler, and the toolkit has no NVRTC");
        return;
    }
    constexpr std::size_t most_lines = 12;
    Strings log = split_lines(trim(attempts.failure.output));
    log.resize(std::min(log.size(), most_lines));
    report.pass(stage_name::host_compiler, attempts.accepted->title());
    report.fail(stage_name::compile, join(attempts.refusals, "; "),
                "if a file of the toolkit is missing, install it again; else " + host_compiler_fix(subject, attempts),
                log);
}

std::optional<Build> build_with_nvrtc(const Subject& subject, const Path& nvrtc, const Targets& targets, bool takes_ptx,
                                      Report& report) {
    Build build;
    Strings built;
    for (const auto& [capability, choices] : targets) {
        const Path image = subject.scratch() / ("kernel-" + capability.text() + "-image");
        Strings task{"nvrtc", name_of(nvrtc), image.string()};
        for (const auto& target : choices) {
            if (!target.machine_code || !takes_ptx) task.push_back(target.name());
        }
        const ChildAnswer answer = subject.ask(task, compile_limit);
        if (!answer.value) {
            report.fail(stage_name::compile, fmt::format("NVRTC ({}) failed: {}", nvrtc, answer.problem),
                        "install the toolkit again");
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

}  // namespace

std::optional<Build> build_kernel(const Subject& subject, const Hardware& hardware, Report& report) {
    const Targets targets = choose_targets(subject, hardware);
    const auto nvrtc = subject.library("nvrtc");
    const auto nvcc = subject.toolkit().compiler ? subject.activation().tool("nvcc") : std::nullopt;
    const std::string get_nvcc = fmt::format("cudaenv install {}", subject.toolkit().version.first(2));
    if (nvcc) {
        const NvccAttempts attempts = try_nvcc(subject, *nvcc, targets);
        if (attempts.chosen) return report_nvcc_build(subject, targets, attempts, report);
        if (!nvrtc) {
            report_nvcc_failure(subject, attempts, report);
            return std::nullopt;
        }
        report.skip(stage_name::host_compiler, "none is usable, so NVRTC compiles: " + join(attempts.refusals, "; "));
        report.warnings.push_back(
            {fmt::format("your own builds would still fail: {}; this check used NVRTC", attempts.refusals.front()),
             host_compiler_fix(subject, attempts)});
    } else {
        report.skip(stage_name::host_compiler, "this toolkit has no nvcc");
        if (!nvrtc) {
            report.fail(stage_name::compile, "this toolkit has neither nvcc nor NVRTC, so no kernel can be built",
                        get_nvcc);
            return std::nullopt;
        }
        report.warnings.push_back(
            {"your own builds would still fail: this toolkit has no nvcc; this check used NVRTC", get_nvcc});
    }
    return build_with_nvrtc(subject, *nvrtc, targets, hardware.takes_ptx, report);
}

}  // namespace cudaenv
