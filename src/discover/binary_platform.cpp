#include "discover/binary_platform.hpp"

#include "platform/files.hpp"

namespace cudaenv {
namespace {

std::uint32_t little_endian(std::string_view bytes) {
    std::uint32_t number = 0;
    for (std::size_t at = 0; at < bytes.size(); ++at)
        number |= std::uint32_t{static_cast<unsigned char>(bytes[at])} << (8 * at);
    return number;
}

std::string architecture(std::uint32_t machine) {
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
    if (start.starts_with("\177ELF")) return "linux-" + architecture(little_endian(start.substr(18, 2)));
    if (start.starts_with("\xCF\xFA\xED\xFE") || start.starts_with("\xCA\xFE\xBA\xBE")) return "macos";
    if (!start.starts_with("MZ")) return {};
    const std::string header = opened.read_at(little_endian(start.substr(60, 4)), 6);
    if (header.size() < 6 || !header.starts_with("PE")) return {};
    return "windows-" + architecture(little_endian(header.substr(4)));
}

}  // namespace cudaenv
