// Lets a C++ compiler build a CUDA kernel, and run its threads one after the other.
#pragma once

#define __global__  // NOLINT(clang-diagnostic-reserved-macro-identifier): CUDA's own word

struct dim3 {
    dim3(unsigned across = 1, unsigned down = 1) : x(across), y(down) {}
    unsigned x;
    unsigned y;
};
inline dim3 blockIdx;
inline dim3 blockDim;
inline dim3 threadIdx;

using MatrixKernel = void(const float*, const float*, float*, int);

inline void run_on_cpu(MatrixKernel* kernel, dim3 grid, dim3 block, void** arguments) {
    const auto matrix = [&](int index) { return *static_cast<float**>(arguments[index]); };
    blockDim = block;
    for (unsigned y = 0; y < grid.y * block.y; ++y) {
        for (unsigned x = 0; x < grid.x * block.x; ++x) {
            blockIdx = {x / block.x, y / block.y};
            threadIdx = {x % block.x, y % block.y};
            kernel(matrix(0), matrix(1), matrix(2), *static_cast<int*>(arguments[3]));
        }
    }
}
