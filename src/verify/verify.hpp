#pragma once

#include <functional>

#include "select/effect.hpp"
#include "select/request.hpp"
#include "util/value.hpp"

namespace cudaenv {

struct Stage {
    enum class Status { passed, skipped, failed };
    std::string name;
    Status status = Status::skipped;
    std::string detail;
    Fixes fixes;
    Strings log;  // what a compiler said
};
std::string to_text(Stage::Status status);

struct Report {
    enum class Result { verified, not_run, failed };

    std::string toolkit;  // its name; empty when none could be selected
    Versions companions;
    std::string compiled_with;  // "nvcc", "nvrtc", or empty
    std::vector<Stage> stages;
    Problems warnings;  // the code of each is the stage that fails for it under --strict, if any

    void pass(std::string stage, std::string detail);
    void skip(std::string stage, std::string reason, Fixes fixes = {});
    void fail(std::string stage, const Problem& problem, Strings log = {});
    void warn(const char* stage, const Problem& problem) { warnings.push_back(problem.as(stage, Severity::warning)); }
    // What `check` throws fails the stage, and it then returns false.
    bool attempt(const char* stage, const std::function<void()>& check);

    // Verified only when the kernel ran and was right, and nothing failed.
    Result result() const;
    // The stage that best explains the result: the first that failed, else the run.
    const Stage& decisive_stage() const;
};
std::string to_text(Report::Result result);

// The names of the stages, which scripts read.
namespace stage_name {
inline constexpr const char* toolkit = "toolkit";
inline constexpr const char* driver = "driver";
inline constexpr const char* host_compiler = "host-compiler";
inline constexpr const char* compile = "compile";
inline constexpr const char* load = "load";
inline constexpr const char* run = "run";
inline constexpr const char* convolution = "convolution";
inline constexpr const char* cublas = "cublas";
inline constexpr const char* importing = "import";
inline constexpr const char* project = "project";
inline constexpr const char* libraries = "libraries";
}  // namespace stage_name

struct VerifyOptions {
    bool compile_only = false;
    bool strict = false;          // what would fail or mislead the user's own builds fails the check
    bool nvrtc_only = false;      // even where there is an nvcc
    bool this_shell = false;      // the request is the standing one, so it should be in effect in this process
    bool is_for_project = false;  // `sync` asks, and sets `strict` exactly when the project compiles
};

// Every stage is in the report, in order. A request that cannot be met is a failed first stage, not an error.
Report verify(const Context& context, Request request, const VerifyOptions& options);

struct FrameworkOptions {
    Path environment;
    bool builds = false;        // also compile and import an extension
    bool compile_only = false;  // leave the driver and the GPUs out
    // What a failed step printed may have a known cause. Likeliest first.
    std::function<Problems(std::string_view log)> explain;

    std::string why_compile_only = "--compile-only was given";

    // For a project. An environment with none of `frameworks` that can be checked is then no error.
    struct Import {
        std::string statement;
        std::string place;
        std::string unless_absent;  // its top module, where it need work only if that is installed
    };
    std::optional<Strings> frameworks;  // by their names in registry/; the others are left alone
    bool relies_on_link = false;        // the Python starts with no selection, as in an editor
    std::vector<Import> imports;        // which must work too
};

// Runs the environment's own Python under the selection, with each framework in it that has CUDA.
Report verify_frameworks(const Context& context, const Request& request, const FrameworkOptions& options);

// The CMake build folders here whose caches point into another toolkit than this one.
// `selected` is null when the toolkit is the system's own.
Problems find_stale_cmake_caches(const Context& context, const Toolkit& toolkit, const OwnFiles& own,
                                 const Activation* selected);

// The work that needs one of NVIDIA's libraries, and so runs in a child: `cudaenv internal-gpu-task -- NAME
// ARGUMENT...`.
//
//   driver                                  the driver and its GPUs
//   ceiling                                 the newest CUDA that it supports, as a number such as 12040
//   locate LIBRARY...                       the files that the loader chooses for these names, one after the other
//   cudnn LIBRARY                           the same, with cuDNN's version and the CUDA that it was built for
//   number LIBRARY FUNCTION                 what a function with no parameters returns
//   version LIBRARY FUNCTION CALL           the file, and the version as registry/companions.toml says to ask for it
//   nvrtc LIBRARY OUTPUT TARGET...          compiles the kernel for the first target that NVRTC knows
//   multiply GPU IMAGE INPUT OUTPUT         launches what NVRTC compiled
//   convolve GPU LIBRARY INPUT OUTPUT       runs cuDNN's convolution
//   cublas GPU LIBRARY INPUT OUTPUT         runs cuBLAS's matrix product
Value run_task(const Strings& task);

}  // namespace cudaenv
