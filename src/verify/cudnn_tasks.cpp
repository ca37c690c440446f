#include <array>

#include "verify/driver_api.hpp"
#include "verify/tasks.hpp"

namespace cudaenv {
namespace {

using Shape = ConvolutionShape;

// From cudnn.h. These values, and the functions below, are the same from cuDNN 5 to 9.
constexpr int tensor_nchw = 0;
constexpr int data_float = 0;
constexpr int cross_correlation = 1;
constexpr int implicit_gemm = 0;

class CudnnApi {
public:
    explicit CudnnApi(const std::string& name) : library_(name) {}

    template <class... Parameters>
    void call(const char* function, std::type_identity_t<Parameters>... arguments) const {
        const int code = library_.function<int(Parameters...)>(function)(arguments...);
        if (code == 0) return;
        throw Error(fmt::format("{} failed with {}", function,
                                library_.function<const char*(int)>("cudnnGetErrorString")(code)));
    }

    // What it makes lasts until the process ends.
    void* create(const char* function) const {
        void* made = nullptr;
        call<void**>(function, &made);
        return made;
    }

    void* tensor(int channels, int side) const {
        void* made = create("cudnnCreateTensorDescriptor");
        call<void*, int, int, int, int, int, int>("cudnnSetTensor4dDescriptor", made, tensor_nchw, data_float, 1,
                                                  channels, side, side);
        return made;
    }

    void* filters() const {
        void* made = create("cudnnCreateFilterDescriptor");
        call<void*, int, int, int, int, int, int>("cudnnSetFilter4dDescriptor", made, data_float, tensor_nchw,
                                                  Shape::filters, Shape::channels, Shape::filter_side,
                                                  Shape::filter_side);
        return made;
    }

    // Not cudnnSetConvolution2dDescriptor, which gained a parameter in cuDNN 6.
    void* convolution() const {
        constexpr std::array padding{0, 0};
        constexpr std::array ones{1, 1};
        void* made = create("cudnnCreateConvolutionDescriptor");
        call<void*, int, const int*, const int*, const int*, int, int>(
            "cudnnSetConvolutionNdDescriptor", made, 2, padding.data(), /*stride*/ ones.data(),
            /*dilation*/ ones.data(), cross_correlation, data_float);
        return made;
    }

private:
    Library library_;
};

void* as_pointer(DeviceAddress address) {
    return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr): cuDNN takes it so
}

}  // namespace

Value describe_cudnn_task(const std::string& library) {
    const Library cudnn(library);
    const auto ask = [&](const char* function) {
        return static_cast<std::int64_t>(cudnn.function<std::size_t()>(function)());
    };
    const bool tells_cuda = cudnn.find("cudnnGetCudartVersion") != nullptr;
    return Value::object({{"file", cudnn.file().string()},
                          {"version", ask("cudnnGetVersion")},
                          {"cuda", tells_cuda ? ask("cudnnGetCudartVersion") : 0}});
}

void convolve_task(int gpu, const std::string& library, const Path& input, const Path& output) {
    const Floats operands = read_floats(input);
    if (operands.size() != Shape::image_count + Shape::filter_count) {
        throw Error(fmt::format("{} does not hold an image and its filters", input));
    }
    const DriverApi driver;
    driver.use_gpu(gpu);
    const DeviceAddress image = driver.upload(std::span(operands).first(Shape::image_count));
    const DeviceAddress weights = driver.upload(std::span(operands).last(Shape::filter_count));
    const DeviceAddress result = driver.upload(Floats(Shape::result_count));

    const CudnnApi cudnn(library);
    void* handle = cudnn.create("cudnnCreate");
    void* image_shape = cudnn.tensor(Shape::channels, Shape::side);
    void* result_shape = cudnn.tensor(Shape::filters, Shape::result_side);
    void* filters = cudnn.filters();
    void* convolution = cudnn.convolution();

    std::size_t room = 0;
    cudnn.call<void*, void*, void*, void*, void*, int, std::size_t*>("cudnnGetConvolutionForwardWorkspaceSize", handle,
                                                                     image_shape, filters, convolution, result_shape,
                                                                     implicit_gemm, &room);
    void* workspace = room == 0 ? nullptr : as_pointer(driver.allocate(room));
    const float one = 1;
    const float zero = 0;
    cudnn.call<void*, const void*, void*, const void*, void*, const void*, void*, int, void*, std::size_t, const void*,
               void*, void*>("cudnnConvolutionForward", handle, &one, image_shape, as_pointer(image), filters,
                             as_pointer(weights), convolution, implicit_gemm, workspace, room, &zero, result_shape,
                             as_pointer(result));
    write_floats(output, driver.download(result, Shape::result_count));
}

}  // namespace cudaenv
