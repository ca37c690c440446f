#pragma once

#include <span>

#include "platform/host.hpp"
#include "platform/library.hpp"
#include "verify/workloads.hpp"

namespace cudaenv {

inline constexpr const char* driver_library = on_windows ? "nvcuda.dll" : "libcuda.so.1";

// CUdeviceptr.
using DeviceAddress = unsigned long long;

// NVIDIA's driver, loaded into this process: for a child task only. cudaenv is built without CUDA's headers, so each
// call spells out the parameter types of cuda.h.
class DriverApi {
public:
    const Library& library() const { return library_; }

    // Returns the CUresult.
    template <class... Parameters>
    int attempt(const char* function, std::type_identity_t<Parameters>... arguments) const {
        return library_.function<int(Parameters...)>(function)(arguments...);
    }

    template <class... Parameters>
    void call(const char* function, std::type_identity_t<Parameters>... arguments) const {
        if (const int code = attempt<Parameters...>(function, arguments...)) throw Error(failure(function, code));
    }

    // Such as "cuInit failed with error 100 (CUDA_ERROR_NO_DEVICE)".
    std::string failure(const char* function, int code) const;

    // Makes this GPU's primary context current, which is the one that the runtime and cuDNN share.
    void use_gpu(int index) const;

    // Memory lasts until the process ends.
    DeviceAddress allocate(std::size_t bytes) const;
    DeviceAddress upload(std::span<const float> values) const;
    // Waits for the GPU first.
    Floats download(DeviceAddress address, std::size_t count) const;

private:
    Library library_{driver_library};
};

}  // namespace cudaenv
