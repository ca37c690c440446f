// The stand-in for cuDNN: a forward convolution of floats in NCHW, by the shapes in its descriptors.
#include <array>
#include <deque>

#include "machine.hpp"

namespace {

constexpr int bad_parameter = 3;

// Images or filters, channels, rows and columns.
using Shape = std::array<int, 4>;

int create(Shape** descriptor) {
    static std::deque<Shape> all;
    *descriptor = &all.emplace_back();
    return 0;
}

float correlate(const Shape& in, const float* image, const Shape& window, const float* filter, int top, int left) {
    float sum = 0;
    for (int at = 0; at < window[1] * window[2] * window[3]; ++at) {
        const int channel = at / (window[2] * window[3]);
        const int row = top + at / window[3] % window[2];
        sum += filter[at] * image[(channel * in[2] + row) * in[3] + left + at % window[3]];
    }
    return sum;
}

}  // namespace

extern "C" {

std::size_t cudnnGetVersion() {
    return static_cast<std::size_t>(machine::number("DOUBLE_CUDNN", 8907));
}

std::size_t cudnnGetCudartVersion() {
    return static_cast<std::size_t>(machine::number("DOUBLE_CUDNN_CUDA", 12020));
}

const char* cudnnGetErrorString(int /*status*/) {
    return "CUDNN_STATUS_BAD_PARAM";
}

int cudnnCreate(Shape** handle) {
    return create(handle);
}

int cudnnCreateTensorDescriptor(Shape** descriptor) {
    return create(descriptor);
}

int cudnnCreateFilterDescriptor(Shape** descriptor) {
    return create(descriptor);
}

int cudnnCreateConvolutionDescriptor(Shape** descriptor) {
    return create(descriptor);
}

int cudnnSetTensor4dDescriptor(Shape* descriptor, int format, int type, int n, int c, int h, int w) {
    *descriptor = {n, c, h, w};
    return format == 0 && type == 0 ? 0 : bad_parameter;
}

int cudnnSetFilter4dDescriptor(Shape* descriptor, int type, int format, int k, int c, int h, int w) {
    *descriptor = {k, c, h, w};
    return format == 0 && type == 0 ? 0 : bad_parameter;
}

int cudnnSetConvolutionNdDescriptor(Shape* /*descriptor*/, int length, const int* padding, const int* stride,
                                    const int* dilation, int mode, int type) {
    const auto both = [](const int* pair, int value) { return pair[0] == value && pair[1] == value; };
    const bool plain = length == 2 && both(padding, 0) && both(stride, 1) && both(dilation, 1);
    return plain && mode == 1 && type == 0 ? 0 : bad_parameter;
}

int cudnnGetConvolutionForwardWorkspaceSize(Shape* /*handle*/, const Shape* /*in*/, const Shape* /*window*/,
                                            const Shape* /*convolution*/, const Shape* /*out*/, int /*algorithm*/,
                                            std::size_t* bytes) {
    *bytes = 64;
    return 0;
}

int cudnnConvolutionForward(Shape* /*handle*/, const float* alpha, const Shape* in, const float* image,
                            const Shape* window, const float* filters, const Shape* /*convolution*/, int /*algorithm*/,
                            void* workspace, std::size_t bytes, const float* beta, const Shape* out, float* result) {
    const int rows = (*in)[2] - (*window)[2] + 1;
    const int columns = (*in)[3] - (*window)[3] + 1;
    if (*out != Shape{1, (*window)[0], rows, columns} || workspace == nullptr || bytes < 64) return bad_parameter;
    machine::compute("convolution", 0, result, [&] {
        for (int at = 0; at < (*window)[0] * rows * columns; ++at) {
            const int filter = at / (rows * columns) * (*window)[1] * (*window)[2] * (*window)[3];
            const float sum = correlate(*in, image, *window, filters + filter, at / columns % rows, at % columns);
            result[at] = *alpha * sum + *beta * result[at];
        }
    });
    return 0;
}
}
