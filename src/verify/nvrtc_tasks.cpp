#include <array>

#include "platform/files.hpp"
#include "util/embedded.hpp"
#include "verify/driver_api.hpp"
#include "verify/tasks.hpp"

namespace cudaenv {
namespace {

constexpr int invalid_option = 5;  // nvrtcResult

// `what` is PTX, CUBIN or ProgramLog.
std::string fetch(const Library& nvrtc, void* program, const std::string& what) {
    const std::string getter = "nvrtcGet" + what;
    std::size_t size = 0;
    if (nvrtc.function<int(void*, std::size_t*)>((getter + "Size").c_str())(program, &size) != 0) return {};
    std::string bytes(size, '\0');
    if (size > 0 && nvrtc.function<int(void*, char*)>(getter.c_str())(program, bytes.data()) != 0) return {};
    return bytes;
}

// None when this NVRTC does not know the target.
std::optional<std::string> compile_for(const Library& nvrtc, const std::string& target) {
    using Create = int(void**, const char*, const char*, int, const char* const*, const char* const*);
    const std::string source(embedded_file("src/verify/probes/matrix_product.cu"));
    const std::string option = "--gpu-architecture=" + target;
    const char* options = option.c_str();
    void* program = nullptr;
    int code = nvrtc.function<Create>("nvrtcCreateProgram")(&program, source.c_str(), "matrix_product.cu", 0, nullptr,
                                                            nullptr);
    if (code == 0)
        code = nvrtc.function<int(void*, int, const char* const*)>("nvrtcCompileProgram")(program, 1, &options);
    if (code == invalid_option) return std::nullopt;
    if (code != 0) {
        const std::string log = program == nullptr ? "" : fetch(nvrtc, program, "ProgramLog");
        throw Error(fmt::format("{} {}", nvrtc.function<const char*(int)>("nvrtcGetErrorString")(code),
                                join(split_lines(trim(log.substr(0, log.find('\0')))), " ")));
    }
    std::string image = fetch(nvrtc, program, target.starts_with("sm_") ? "CUBIN" : "PTX");
    if (image.empty()) throw Error("it gave no code for " + target);
    return image;
}

}  // namespace

Value compile_task(const std::string& library, const Path& output, const Strings& targets) {
    const Library nvrtc(library);
    for (const auto& target : targets) {
        if (target.starts_with("sm_") && nvrtc.find("nvrtcGetCUBIN") == nullptr) continue;  // before CUDA 11.1
        const auto image = compile_for(nvrtc, target);
        if (!image) continue;
        File::create(output).write(*image);
        return Value::object({{"file", nvrtc.file().string()}, {"target", target}});
    }
    throw Error("it knows none of the targets " + join(targets, ", "));
}

void multiply_task(int gpu, const Path& image, const Path& input, const Path& output) {
    const std::string code = read_file(image).value_or("");
    const Floats operands = read_floats(input);
    int size = matrix_size;
    constexpr std::size_t count = std::size_t{matrix_size} * matrix_size;
    if (operands.size() != 2 * count) throw Error(fmt::format("{} does not hold two matrices", input));

    const DriverApi driver;
    driver.use_gpu(gpu);
    void* module = nullptr;
    void* kernel = nullptr;
    driver.call<void**, const void*>("cuModuleLoadData", &module, code.c_str());
    driver.call<void**, void*, const char*>("cuModuleGetFunction", &kernel, module, "matrix_product");

    DeviceAddress a = driver.upload(std::span(operands).first(count));
    DeviceAddress b = driver.upload(std::span(operands).last(count));
    DeviceAddress c = driver.upload(Floats(count));
    std::array<void*, 4> arguments{&a, &b, &c, &size};
    constexpr unsigned side = 16;
    constexpr unsigned blocks = (matrix_size + side - 1) / side;
    driver.call<void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**, void**>(
        "cuLaunchKernel", kernel, blocks, blocks, 1, side, side, 1, /*shared bytes*/ 0, /*stream*/ nullptr,
        arguments.data(), /*extra*/ nullptr);
    write_floats(output, driver.download(c, count));
}

}  // namespace cudaenv
