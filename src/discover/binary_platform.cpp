#include "discover/binary_platform.hpp"

#include "platform/files.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

// `machine` is ELF's number or PE's.
std::string architecture(std::uint64_t machine) {
    switch (machine) {
        case 62:
        case 0x8664:
            return "x86_64";
        case 183:
        case 0xAA64:
            return "aarch64";
        case 21:
            return "ppc64le";
        case 3:
        case 0x14C:
            return "x86";
        default:
            return "other";
    }
}

}  // namespace

std::string binary_platform(const Path& file) {
    if (!is_file(file)) return {};
    const File opened = File::open(file);
    const std::string start = opened.read_at(0, 64);
    if (start.size() < 64) return {};
    if (start.starts_with("\177ELF")) return "linux-" + architecture(number_at(start, 18, 2));
    if (start.starts_with("\xCF\xFA\xED\xFE") || start.starts_with("\xCA\xFE\xBA\xBE")) return "macos";
    if (!start.starts_with("MZ")) return {};
    const std::string header = opened.read_at(number_at(start, 60, 4), 6);
    if (header.size() < 6 || !header.starts_with("PE")) return {};
    return "windows-" + architecture(number_at(header, 4, 2));
}

}  // namespace cudaenv
