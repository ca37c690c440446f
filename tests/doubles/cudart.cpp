// The stand-in for the CUDA runtime; include/cuda_runtime.h declares it.
#include <cstring>

#include "machine.hpp"

namespace {

int current_gpu = 0;

}  // namespace

extern "C" {

const char* cudaGetErrorString(int /*status*/) {
    return "an error of the stand-in runtime";
}

int cudaSetDevice(int gpu) {
    current_gpu = gpu;
    return machine::capability_of(gpu) == 0 ? machine::invalid_device : 0;
}

int cudaMalloc(void** memory, std::size_t bytes) {
    static std::vector<std::vector<char>> blocks;
    *memory = blocks.emplace_back(bytes).data();
    return 0;
}

int cudaMemcpy(void* to, const void* from, std::size_t bytes, int /*kind*/) {
    std::memcpy(to, from, bytes);
    return 0;
}

int cudaDeviceSynchronize() {
    return 0;
}

int double_launch(const int* targets, int cuda, void (*work)(void*), void* launch, float* result) {
    int status = machine::no_binary_for_gpu;
    for (; *targets != 0 && status != 0; ++targets) {
        status = machine::load_status(current_gpu, std::abs(*targets), *targets < 0, cuda);
    }
    if (status == 0) machine::compute("launch", current_gpu, result, [&] { work(launch); });
    return status;
}
}
