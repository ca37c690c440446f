#include <cstdint>
#include <cstdlib>

#include "targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const char* const target = std::getenv("CUDAENV_FUZZ_TARGET");
    cudaenv::run_fuzz_target(target != nullptr ? target : "", {reinterpret_cast<const char*>(data), size});
    return 0;
}
