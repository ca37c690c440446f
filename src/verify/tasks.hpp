#pragma once

#include "platform/child_task.hpp"

namespace cudaenv {

// The work that needs one of NVIDIA's libraries, and so runs in a child: `cudaenv internal-gpu-task -- NAME
// ARGUMENT...`.
//
//   driver                                  the driver and its GPUs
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
