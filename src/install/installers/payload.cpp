#include "install/installers/payload.hpp"

#include <zlib.h>

#include "platform/library.hpp"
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

// Such a package is cut into sectors, and a table gives each sector's successor.
std::string cabinet_in_msi(std::string_view package) {
    constexpr std::size_t header_size = 512;
    constexpr std::size_t table_places = 76;
    if (package.size() < header_size) return {};
    const std::size_t size = number_at(package, 30, 2) == 12 ? 4096 : 512;
    const auto sector = [&](std::uint64_t number) {
        return number + 2 <= package.size() / size ? package.substr((number + 1) * size, size) : std::string_view();
    };
    std::string table;
    for (std::size_t at = table_places; at < header_size; at += 4) table += sector(number_at(package, at, 4));
    std::uint64_t next = 0;
    while (!sector(next).empty() && !sector(next).starts_with("MSCF")) ++next;
    std::string cabinet;
    while (!sector(next).empty() && next < table.size() / 4 && cabinet.size() < package.size()) {
        cabinet += sector(next);
        next = number_at(table, next * 4, 4);
    }
    return cabinet;
}

}  // namespace cudaenv
