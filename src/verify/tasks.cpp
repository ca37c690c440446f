#include <array>

#include "machine/nvidia_api.hpp"
#include "platform/files.hpp"
#include "platform/library.hpp"
#include "util/embedded.hpp"
#include "verify/verify.hpp"
#include "verify/workloads.hpp"

namespace cudaenv {
namespace {

using nvidia::DeviceAddress;
using Shape = ConvolutionShape;

template <class Item>
Item* as_pointer(DeviceAddress address) {
    return reinterpret_cast<Item*>(address);  // NOLINT(performance-no-int-to-ptr): cuDNN and cuBLAS take it so
}

// NVIDIA's driver, loaded into this process.
struct DriverApi {
    Library library{this_system.driver_library};

    template <class... Parameters>
    void call(nvidia::Function<int(Parameters...)> function, std::type_identity_t<Parameters>... arguments) const {
        if (const int code = library[function](arguments...)) throw Error(failure(function.name, code));
    }

    // Such as "cuInit failed with error 100 (CUDA_ERROR_NO_DEVICE)".
    std::string failure(const char* function, int code) const {
        const char* name = nullptr;
        if (library.find(nvidia::cuGetErrorName.name) != nullptr) library[nvidia::cuGetErrorName](code, &name);
        return fmt::format("{} failed with error {}{}", function, code,
                           name == nullptr ? "" : fmt::format(" ({})", name));
    }
};

std::string version_from_nvml() {
    try {
        const Library nvml(this_system.nvml_library);
        std::array<char, 80> text{};
        if (nvml[nvidia::nvmlInit_v2]() != 0) return {};
        nvml[nvidia::nvmlSystemGetDriverVersion](text.data(), text.size() - 1);
        return text.data();
    } catch (const Error&) {
        return {};  // containers often lack it, and the ceiling is what matters
    }
}

// The file's name has it, except on Windows, on Tegra and under WSL, where it ends in 1.1.
std::string driver_version(const Path& file) {
    const std::string named(after(name_of(real_path(file)), ".so."));
    return Version::leading(named)[0] > 1 ? named : version_from_nvml();
}

Value describe_gpu(const DriverApi& driver, int index) {
    int device = 0;
    int major = 0;
    int minor = 0;
    std::size_t memory = 0;
    std::array<char, 256> name{};
    driver.call(nvidia::cuDeviceGet, &device, index);
    driver.call(nvidia::cuDeviceGetName, name.data(), name.size() - 1, device);
    driver.call(nvidia::cuDeviceGetAttribute, &major, nvidia::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    driver.call(nvidia::cuDeviceGetAttribute, &minor, nvidia::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    driver.call(nvidia::cuDeviceTotalMem_v2, &memory, device);
    return Value::object({{"name", std::string(name.data())},
                          {"capability", fmt::format("{}.{}", major, minor)},
                          {"memory", static_cast<std::int64_t>(memory)}});
}

// It needs neither cuInit nor a GPU. A stub leaves it at zero.
std::int64_t ceiling_of(const DriverApi& driver) {
    int ceiling = 0;
    driver.library[nvidia::cuDriverGetVersion](&ceiling);
    return ceiling;
}

// The child's side of query_driver().
Value describe_driver_task() {
    std::optional<DriverApi> driver;
    try {
        driver.emplace();
    } catch (const Error& error) {
        return Value::object({{"not_loaded", error.what()}});
    }
    const Path file = driver->library.file();
    const std::int64_t ceiling = ceiling_of(*driver);
    const int code = driver->library[nvidia::cuInit](0);
    int count = 0;
    if (code == 0) driver->call(nvidia::cuDeviceGetCount, &count);
    Value gpus = Value::list();
    for (int index = 0; index < count; ++index) gpus.add(describe_gpu(*driver, index));
    return Value::object({{"file", file.string()},
                          {"version", driver_version(file)},
                          {"ceiling", ceiling},
                          {"code", std::int64_t{code}},
                          {"failure", code == 0 ? "" : driver->failure("cuInit", code)},
                          {"gpus", gpus}});
}

// The driver, at work on one GPU. Memory lasts until the process ends.
class GpuSession : public DriverApi {
public:
    // Makes this GPU's primary context current, which is the one that the runtime and cuDNN share.
    explicit GpuSession(int index) {
        int device = 0;
        void* context = nullptr;
        call(nvidia::cuInit, 0);
        call(nvidia::cuDeviceGet, &device, index);
        call(nvidia::cuDevicePrimaryCtxRetain, &context, device);
        call(nvidia::cuCtxSetCurrent, context);
    }

    DeviceAddress allocate(std::size_t bytes) const {
        DeviceAddress address = 0;
        call(nvidia::cuMemAlloc_v2, &address, bytes);
        return address;
    }

    DeviceAddress upload(std::span<const float> values) const {
        const DeviceAddress address = allocate(values.size_bytes());
        call(nvidia::cuMemcpyHtoD_v2, address, values.data(), values.size_bytes());
        return address;
    }

    // The two operands in this file, and room for their product.
    std::array<DeviceAddress, 3> upload_matrices(const Path& input) const {
        const Floats operands = read_floats(input);
        if (operands.size() != 2 * matrix_count) throw Error(fmt::format("{} does not hold two matrices", input));
        return {upload(std::span(operands).first(matrix_count)), upload(std::span(operands).last(matrix_count)),
                upload(Floats(matrix_count))};
    }

    // Waits for the GPU first.
    Floats download(DeviceAddress address, std::size_t count) const {
        Floats values(count);
        call(nvidia::cuCtxSynchronize);
        call(nvidia::cuMemcpyDtoH_v2, values.data(), address, count * sizeof(float));
        return values;
    }
};

std::string fetch(const Library& nvrtc, void* program, decltype(nvidia::nvrtcGetPTXSize) get_size,
                  decltype(nvidia::nvrtcGetPTX) get) {
    std::size_t size = 0;
    if (nvrtc[get_size](program, &size) != 0) return {};
    std::string bytes(size, '\0');
    if (size > 0 && nvrtc[get](program, bytes.data()) != 0) return {};
    return bytes;
}

// None when this NVRTC does not know the target.
std::optional<std::string> compile_for(const Library& nvrtc, const std::string& target) {
    const std::string source(embedded_file("src/verify/probes/matrix_product.cu"));
    const std::string option = "--gpu-architecture=" + target;
    const char* options = option.c_str();
    void* program = nullptr;
    int code = nvrtc[nvidia::nvrtcCreateProgram](&program, source.c_str(), "matrix_product.cu", 0, nullptr, nullptr);
    if (code == 0) code = nvrtc[nvidia::nvrtcCompileProgram](program, 1, &options);
    if (code == nvidia::NVRTC_ERROR_INVALID_OPTION) return std::nullopt;
    if (code != 0) {
        const std::string log =
            program == nullptr ? "" : fetch(nvrtc, program, nvidia::nvrtcGetProgramLogSize, nvidia::nvrtcGetProgramLog);
        throw Error(fmt::format("{} {}", nvrtc[nvidia::nvrtcGetErrorString](code),
                                join(split_lines(trim(log.substr(0, log.find('\0')))), " ")));
    }
    std::string image = target.starts_with("sm_")
                            ? fetch(nvrtc, program, nvidia::nvrtcGetCUBINSize, nvidia::nvrtcGetCUBIN)
                            : fetch(nvrtc, program, nvidia::nvrtcGetPTXSize, nvidia::nvrtcGetPTX);
    if (image.empty()) throw Error("it gave no code for " + target);
    return image;
}

// cuBLAS can name its statuses only from CUDA 11.4 on.
void require_cublas_success(const char* function, int status) {
    const std::map<int, const char*> names{{nvidia::CUBLAS_STATUS_NOT_INITIALIZED, "NOT_INITIALIZED"},
                                           {nvidia::CUBLAS_STATUS_ALLOC_FAILED, "ALLOC_FAILED"},
                                           {nvidia::CUBLAS_STATUS_ARCH_MISMATCH, "ARCH_MISMATCH"},
                                           {nvidia::CUBLAS_STATUS_EXECUTION_FAILED, "EXECUTION_FAILED"}};
    if (status == 0) return;
    throw Error(names.contains(status) ? fmt::format("{} failed with CUBLAS_STATUS_{}", function, names.at(status))
                                       : fmt::format("{} failed with status {}", function, status));
}

Value version_task(const std::string& name, const std::string& function, const std::string& call) {
    const Library library(name);
    Value file = Value::object({{"file", library.file().string()}});
    if (function.empty()) return file;
    int number = 0;
    if (call == "returns") number = library.function<int()>(function.c_str())();
    if (call == "pointer") library.function<int(int*)>(function.c_str())(&number);
    // MAJOR_VERSION, MINOR_VERSION and PATCH_LEVEL of library_types.h.
    for (int property = 0; call == "property" && property < 3; ++property) {
        int field = 0;
        library.function<int(int, int*)>(function.c_str())(property, &field);
        number = number * 100 + field;
    }
    return file.with({{"version", std::int64_t{number}}});
}

Value compile_task(const std::string& library, const Path& output, const Strings& targets) {
    const Library nvrtc(library);
    for (const auto& target : targets) {
        if (target.starts_with("sm_") && nvrtc.find(nvidia::nvrtcGetCUBIN.name) == nullptr)
            continue;  // before CUDA 11.1
        const auto image = compile_for(nvrtc, target);
        if (!image) continue;
        File::create(output).write(*image);
        return Value::object({{"file", nvrtc.file().string()}, {"target", target}});
    }
    throw Error("it knows none of the targets " + join(targets, ", "));
}

void multiply_task(int gpu, const Path& image, const Path& input, const Path& output) {
    const std::string code = read_file(image).value_or("");
    int size = matrix_size;
    const GpuSession driver(gpu);
    void* module = nullptr;
    void* kernel = nullptr;
    driver.call(nvidia::cuModuleLoadData, &module, code.c_str());
    driver.call(nvidia::cuModuleGetFunction, &kernel, module, "matrix_product");

    auto [a, b, c] = driver.upload_matrices(input);
    std::array<void*, 4> arguments{&a, &b, &c, &size};
    constexpr unsigned side = 16;
    constexpr unsigned blocks = (matrix_size + side - 1) / side;
    driver.call(nvidia::cuLaunchKernel, kernel, blocks, blocks, 1, side, side, 1, /*shared bytes*/ 0,
                /*stream*/ nullptr, arguments.data(), /*extra*/ nullptr);
    write_floats(output, driver.download(c, matrix_count));
}

void cublas_multiply_task(int gpu, const std::string& library, const Path& input, const Path& output) {
    const GpuSession driver(gpu);
    const auto [a, b, c] = driver.upload_matrices(input);

    const Library cublas(library);
    void* handle = nullptr;
    require_cublas_success("cublasCreate", cublas[nvidia::cublasCreate_v2](&handle));
    const float one = 1;
    const float zero = 0;
    constexpr int size = matrix_size;
    // cuBLAS reads by columns, so b * a there is a * b by rows.
    require_cublas_success("cublasSgemm",
                           cublas[nvidia::cublasSgemm_v2](handle, nvidia::CUBLAS_OP_N, nvidia::CUBLAS_OP_N, size, size,
                                                          size, &one, as_pointer<float>(b), size, as_pointer<float>(a),
                                                          size, &zero, as_pointer<float>(c), size));
    write_floats(output, driver.download(c, matrix_count));
}

struct CudnnApi {
    Library library;

    template <class... Parameters>
    void call(nvidia::Function<int(Parameters...)> function, std::type_identity_t<Parameters>... arguments) const {
        const int code = library[function](arguments...);
        if (code == 0) return;
        throw Error(fmt::format("{} failed with {}", function.name, library[nvidia::cudnnGetErrorString](code)));
    }

    // What it makes lasts until the process ends.
    void* create(nvidia::Function<int(void**)> function) const {
        void* made = nullptr;
        call(function, &made);
        return made;
    }

    void* tensor(int channels, int side) const {
        void* made = create(nvidia::cudnnCreateTensorDescriptor);
        call(nvidia::cudnnSetTensor4dDescriptor, made, nvidia::CUDNN_TENSOR_NCHW, nvidia::CUDNN_DATA_FLOAT, 1, channels,
             side, side);
        return made;
    }

    void* filters() const {
        void* made = create(nvidia::cudnnCreateFilterDescriptor);
        call(nvidia::cudnnSetFilter4dDescriptor, made, nvidia::CUDNN_DATA_FLOAT, nvidia::CUDNN_TENSOR_NCHW,
             Shape::filters, Shape::channels, Shape::filter_side, Shape::filter_side);
        return made;
    }

    // Not cudnnSetConvolution2dDescriptor, which gained a parameter in cuDNN 6.
    void* convolution() const {
        constexpr std::array padding{0, 0};
        constexpr std::array ones{1, 1};
        void* made = create(nvidia::cudnnCreateConvolutionDescriptor);
        call(nvidia::cudnnSetConvolutionNdDescriptor, made, 2, padding.data(), /*stride*/ ones.data(),
             /*dilation*/ ones.data(), nvidia::CUDNN_CROSS_CORRELATION, nvidia::CUDNN_DATA_FLOAT);
        return made;
    }
};

Value describe_cudnn_task(const std::string& library) {
    const Library cudnn(library);
    const auto ask = [&](nvidia::Function<std::size_t()> function) {
        return static_cast<std::int64_t>(cudnn[function]());
    };
    const bool tells_cuda = cudnn.find(nvidia::cudnnGetCudartVersion.name) != nullptr;
    return Value::object({{"file", cudnn.file().string()},
                          {"version", ask(nvidia::cudnnGetVersion)},
                          {"cuda", tells_cuda ? ask(nvidia::cudnnGetCudartVersion) : 0}});
}

void convolve_task(int gpu, const std::string& library, const Path& input, const Path& output) {
    const Floats operands = read_floats(input);
    if (operands.size() != Shape::image_count + Shape::filter_count) {
        throw Error(fmt::format("{} does not hold an image and its filters", input));
    }
    const GpuSession driver(gpu);
    const DeviceAddress image = driver.upload(std::span(operands).first(Shape::image_count));
    const DeviceAddress weights = driver.upload(std::span(operands).last(Shape::filter_count));
    const DeviceAddress result = driver.upload(Floats(Shape::result_count));

    const CudnnApi cudnn{Library(library)};
    void* handle = cudnn.create(nvidia::cudnnCreate);
    void* image_shape = cudnn.tensor(Shape::channels, Shape::side);
    void* result_shape = cudnn.tensor(Shape::filters, Shape::result_side);
    void* filters = cudnn.filters();
    void* convolution = cudnn.convolution();

    std::size_t room = 0;
    cudnn.call(nvidia::cudnnGetConvolutionForwardWorkspaceSize, handle, image_shape, filters, convolution, result_shape,
               nvidia::CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, &room);
    void* workspace = room == 0 ? nullptr : as_pointer<void>(driver.allocate(room));
    const float one = 1;
    const float zero = 0;
    cudnn.call(nvidia::cudnnConvolutionForward, handle, &one, image_shape, as_pointer<void>(image), filters,
               as_pointer<void>(weights), convolution, nvidia::CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, workspace,
               room, &zero, result_shape, as_pointer<void>(result));
    write_floats(output, driver.download(result, Shape::result_count));
}

}  // namespace

Value run_task(const Strings& task) {
    const auto is = [&](const char* name, std::size_t size) { return task.size() >= size && task[0] == name; };
    const auto gpu = [&] { return static_cast<int>(Version::leading(task[1])[0]); };
    if (is("driver", 1)) return describe_driver_task();
    if (is("ceiling", 1)) return ceiling_of(DriverApi());
    if (is("locate", 2)) {
        Strings files;
        for (const auto& name : std::span(task).subspan(1)) files.push_back(Library(name).file().string());
        return Value::object({{"files", files}});
    }
    if (is("number", 3)) return static_cast<std::int64_t>(Library(task[1]).function<std::size_t()>(task[2].c_str())());
    if (is("version", 4)) return version_task(task[1], task[2], task[3]);
    if (is("cudnn", 2)) return describe_cudnn_task(task[1]);
    if (is("nvrtc", 4)) return compile_task(task[1], task[2], Strings(task.begin() + 3, task.end()));
    if (is("multiply", 5)) {
        multiply_task(gpu(), task[2], task[3], task[4]);
    } else if (is("convolve", 5)) {
        convolve_task(gpu(), task[2], task[3], task[4]);
    } else if (is("cublas", 5)) {
        cublas_multiply_task(gpu(), task[2], task[3], task[4]);
    } else {
        throw Error(fmt::format("'{}' is not a task", join(task, " ")));
    }
    return true;
}

}  // namespace cudaenv
