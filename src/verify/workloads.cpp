#include "verify/workloads.hpp"

#include <cmath>
#include <cstring>
#include <random>

#include "platform/files.hpp"

namespace cudaenv {
namespace {

using Shape = ConvolutionShape;

Floats random_operands(std::size_t count) {
    std::mt19937 generator{std::random_device()()};
    std::uniform_int_distribution<int> small(-15, 15);
    Floats values(count);
    for (auto& value : values) value = static_cast<float>(small(generator));
    return values;
}

float correlate(const Floats& input, std::size_t filter, std::size_t top, std::size_t left) {
    std::size_t weight = Shape::image_count + filter * (Shape::filter_count / Shape::filters);
    float sum = 0;
    for (std::size_t channel = 0; channel < Shape::channels; ++channel) {
        for (std::size_t row = top; row < top + Shape::filter_side; ++row) {
            for (std::size_t column = left; column < left + Shape::filter_side; ++column) {
                sum += input[(channel * Shape::side + row) * Shape::side + column] * input[weight++];
            }
        }
    }
    return sum;
}

}  // namespace

Workload fresh_matrix_product() {
    constexpr std::size_t size = matrix_size;
    Workload work{random_operands(2 * size * size), Floats(size * size)};
    for (std::size_t at = 0; at < size * size; ++at) {
        for (std::size_t k = 0; k < size; ++k) {
            work.expected[at] += work.input[at / size * size + k] * work.input[(size + k) * size + at % size];
        }
    }
    return work;
}

Workload fresh_convolution() {
    Workload work{random_operands(Shape::image_count + Shape::filter_count), {}};
    for (std::size_t filter = 0; filter < Shape::filters; ++filter) {
        for (std::size_t top = 0; top < Shape::result_side; ++top) {
            for (std::size_t left = 0; left < Shape::result_side; ++left) {
                work.expected.push_back(correlate(work.input, filter, top, left));
            }
        }
    }
    return work;
}

std::string describe_difference(const Floats& expected, const Floats& actual) {
    if (actual.size() != expected.size())
        return fmt::format("{} numbers came back for {}", actual.size(), expected.size());
    constexpr float tolerance = 0.01F;
    std::size_t wrong = 0;
    std::string first;
    for (std::size_t at = 0; at < expected.size(); ++at) {
        if (std::abs(actual[at] - expected[at]) <= tolerance) continue;  // false for NaN
        if (wrong++ == 0) first = fmt::format("{} where the CPU has {}", actual[at], expected[at]);
    }
    return wrong == 0 ? "" : fmt::format("{} of {} numbers are wrong, such as {}", wrong, expected.size(), first);
}

void write_floats(const Path& file, const Floats& values) {
    File::create(file).write({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
}

Floats read_floats(const Path& file) {
    const std::string bytes = read_file(file).value_or("");
    Floats values(bytes.size() / sizeof(float));
    if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(float));
    return values;
}

}  // namespace cudaenv
