#include "inspect/build_record.hpp"

#include "discover/companion_files.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

// The number after a key, in any of: key = '1.2', ('key', '1.2'), "key": "1.2", key: Optional[str] = '1.2', key12.
// TensorFlow for Windows writes the ending of a DLL's name, such as 64_101.
Version number_under(std::string_view text, const Strings& keys) {
    for (const auto& key : keys) {
        for (std::string_view rest = after(text, key); !rest.empty(); rest = after(rest, key)) {
            std::string_view value = rest.starts_with(": Optional[") ? after(rest, "]") : rest;
            value.remove_prefix(std::min(value.find_first_not_of("'\":=, "), value.size()));
            if (value.starts_with("64_")) value.remove_prefix(3);
            if (const Version number = Version::leading(value); !number.empty()) return number;
        }
    }
    return {};
}

// No major of either product comes near this, so a greater number is a version without its dots.
constexpr std::uint32_t greatest_major = 49;

// 101 is 10.1.
Version cuda_series(const Version& number) {
    return number[0] > greatest_major ? Version{number[0] / 10, number[0] % 10} : number.first(2);
}

// 82 is 8.2, and 805 is 8.0.5.
Version cudnn_version(const Version& number) {
    if (number[0] <= greatest_major) return number.first(2);
    const std::uint32_t two_digits = number[0] >= 100 ? number[0] / 10 : number[0];
    return {two_digits / 10, two_digits % 10};
}

Paths paths_under(const Path& folder, const Strings& patterns) {
    Paths paths;
    for (const auto& pattern : patterns) append(paths, find_paths(folder, pattern));
    return paths;
}

}  // namespace

BuildRecord parse_build_record(std::string_view text, const Value& package) {
    BuildRecord record{.cuda = cuda_series(number_under(text, package.texts("cuda_keys"))),
                       .windows = contains(text, ".dll") || contains(text, "'64_")};
    if (const Version cudnn = number_under(text, package.texts("cudnn_keys")); !cudnn.empty())
        record.with[cudnn_name] = cudnn_version(cudnn);
    if (package.has("cudnn_wheel")) {
        const Version least = Version::leading(after(before(after(text, package.text("cudnn_wheel")), "\n"), ">="));
        if (!least.empty()) record.with[cudnn_name] = least.first(2);
    }
    return record;
}

BuildRecord find_build_record(const Path& site_packages, const Value& package) {
    BuildRecord record;
    for (const auto& path : paths_under(site_packages, package.texts("records"))) {
        BuildRecord read = parse_build_record(is_folder(path) ? name_of(path) : read_file(path).value_or(""), package);
        read.file = path;
        if (read.cuda.size() <= record.cuda.size() || !read.cuda.starts_with(record.cuda)) continue;
        if (record.cuda.empty()) record = read;
        record.cuda = read.cuda;
    }
    if (record.cuda.empty()) return record;
    for (const auto& header : paths_under(site_packages, package.texts("headers"))) {
        const Version stated = find_cudnn_files({header.parent_path()}).header_version;
        if (!stated.empty() && stated.starts_with(record.with.get(cudnn_name)))
            record.with[cudnn_name] = stated.first(2);
    }
    if (const Value& sign = package["prefers_wheels"]; !sign.is_null())
        record.prefers_wheels =
            contains(read_file(below(site_packages, sign.text("file"))).value_or(""), sign.text("word"));
    return record;
}

bool requires_cuda_wheels(const Knowledge& knowledge, std::string_view metadata) {
    constexpr std::string_view label = "requires-dist: ";
    const Strings wheels = knowledge.texts("inspect", "cuda_wheel", "names");
    return std::ranges::any_of(split_lines(metadata), [&](const std::string& line) {
        const std::string requirement = replace_all(lower(line), "_", "-");
        return requirement.starts_with(label) && matches_any(wheels, after(requirement, label)) &&
               !contains(after(requirement, ";"), "extra");
    });
}

}  // namespace cudaenv
