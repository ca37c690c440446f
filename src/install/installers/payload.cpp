#include "install/installers/payload.hpp"

#include <zlib.h>

#include "platform/late_function.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

CUDAENV_LATE(CUDAENV_LIBZ, crc32);

// What the script has said so far. The first of each counts.
struct Script {
    std::string_view label;
    std::optional<std::uint64_t> lines;
    std::optional<std::uint64_t> size;
};

std::string_view value_of(std::string_view assignment) {
    const std::string_view value = after(assignment, "=");
    return value.starts_with('"') ? before(value.substr(1), "\"") : value;
}

void take_line(std::string_view line, Script& script) {
    if (line.starts_with("label=") && script.label.empty()) script.label = value_of(line);
    if (line.starts_with("filesizes=") && !script.size) script.size = parse_number(trim(value_of(line)));
    if (script.lines) return;
    if (line.starts_with("skip=")) script.lines = parse_number(value_of(line));
    // Older makeself writes the number into the command.
    if (line.starts_with("offset=")) script.lines = parse_number(before(after(line, "head -n "), " "));
}

std::uint64_t crc_of(std::string_view bytes) {
    const std::vector<Bytef> data(bytes.begin(), bytes.end());
    return crc32(0, data.data(), static_cast<uInt>(data.size()));
}

}  // namespace

MakeselfHeader parse_makeself_header(std::string_view start) {
    Script script;
    std::size_t offset = 0;
    std::uint64_t lines = 0;
    while (!script.lines || lines < *script.lines) {
        const std::size_t end = start.find('\n', offset);
        if (end == std::string_view::npos) break;
        take_line(trim(start.substr(offset, end - offset)), script);
        offset = end + 1;
        ++lines;
    }
    MakeselfHeader header{std::string(script.label), std::nullopt};
    if (script.lines == lines && script.size) header.payload = Payload{offset, *script.size};
    return header;
}

std::optional<Payload> find_7z_payload(std::string_view start) {
    constexpr std::string_view signature = "7z\xbc\xaf\x27\x1c";
    constexpr std::size_t header_size = 32;
    constexpr std::uint64_t largest = std::uint64_t{1} << 60;
    for (auto at = start.find(signature); at != std::string_view::npos; at = start.find(signature, at + 1)) {
        const std::string_view header = start.substr(at, header_size);
        // The program that unpacks it holds the signature too, but without the checksum.
        if (header.size() < header_size || number_at(header, 8, 4) != crc_of(header.substr(12))) continue;
        const std::uint64_t directory_offset = number_at(header, 12, 8);
        const std::uint64_t directory_size = number_at(header, 20, 8);
        if (directory_offset < largest && directory_size < largest)
            return Payload{at, header_size + directory_offset + directory_size};
    }
    return std::nullopt;
}

}  // namespace cudaenv
