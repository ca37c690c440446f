#pragma once

#include "knowledge/hardware.hpp"
#include "platform/process.hpp"
#include "select/context.hpp"

namespace cudaenv {

struct Gpu {
    int index = 0;  // as CUDA counts, after CUDA_VISIBLE_DEVICES
    std::string name;
    Version capability;
    std::uint64_t memory = 0;

    // Such as "GPU 0 (Tesla T4, 7.5)".
    std::string title() const;
};

struct Driver {
    enum class State {
        ready,   // it has at least one GPU
        no_gpu,  // it loads and gives its versions
        absent,
        broken  // a stub, a mismatch with the kernel module, a crash or a hang
    };
    State state = State::absent;
    Path file;
    Version version;           // empty when it cannot be told
    std::string version_text;  // the same with its leading zeros, as in 535.309.01
    Version ceiling;           // the newest CUDA that it supports in full
    std::vector<Gpu> gpus;
    Problem problem;               // unless it is ready
    std::int64_t init_result = 0;  // the CUresult of cuInit
    const System* system = &this_system;

    // "driver 535.309.01", or "the driver".
    std::string title() const;
};

// The hidden command in which a child loads one of NVIDIA's libraries. verify/verify.hpp lists the tasks.
inline constexpr const char* task_command = "internal-gpu-task";
ChildAnswer ask_task(const Surroundings& surroundings, const Variables& variables, const Strings& task,
                     std::chrono::seconds usual_limit);

// Another machine's, from its GPUs' capabilities and its version. Either may be empty, and then rules nothing out.
// Nor does a version that is newer than the registry: it has no ceiling.
Driver described_driver(const Knowledge& knowledge, const std::vector<Version>& capabilities, const Version& version,
                        const System& system = this_system);

// Asks the driver that a program would load under `variables`, in a child with a time limit.
Driver query_driver(const Context& context, const Variables& variables);
// Only the ceiling, which is quick since no GPU is started. Empty when the driver does not answer at once.
Version query_ceiling(const Context& context, const Variables& variables);

}  // namespace cudaenv
