#include "verify/driver_api.hpp"

namespace cudaenv {

std::string DriverApi::failure(const char* function, int code) const {
    const char* name = nullptr;
    if (library_.find("cuGetErrorName") != nullptr) attempt<int, const char**>("cuGetErrorName", code, &name);
    return fmt::format("{} failed with error {}{}", function, code, name == nullptr ? "" : fmt::format(" ({})", name));
}

void DriverApi::use_gpu(int index) const {
    int device = 0;
    void* context = nullptr;
    call<unsigned>("cuInit", 0);
    call<int*, int>("cuDeviceGet", &device, index);
    call<void**, int>("cuDevicePrimaryCtxRetain", &context, device);
    call<void*>("cuCtxSetCurrent", context);
}

DeviceAddress DriverApi::allocate(std::size_t bytes) const {
    DeviceAddress address = 0;
    call<DeviceAddress*, std::size_t>("cuMemAlloc_v2", &address, bytes);
    return address;
}

DeviceAddress DriverApi::upload(std::span<const float> values) const {
    const DeviceAddress address = allocate(values.size_bytes());
    call<DeviceAddress, const void*, std::size_t>("cuMemcpyHtoD_v2", address, values.data(), values.size_bytes());
    return address;
}

Floats DriverApi::download(DeviceAddress address, std::size_t count) const {
    Floats values(count);
    call<>("cuCtxSynchronize");
    call<void*, DeviceAddress, std::size_t>("cuMemcpyDtoH_v2", values.data(), address, count * sizeof(float));
    return values;
}

}  // namespace cudaenv
