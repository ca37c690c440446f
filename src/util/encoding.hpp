#pragma once

#include <string>
#include <string_view>

namespace cudaenv {

struct TextEncoding {
    std::string_view bom;
    std::size_t width = 1;  // of a unit, in bytes
    bool big_endian = false;
};

// By the BOM. Every format that cudaenv reads starts with ASCII, so with no BOM a zero in that character means UTF-16.
TextEncoding encoding_of(std::string_view bytes);
// As UTF-8 with no NUL, which also reads the ASCII of UTF-16 that was appended to another file. Other bytes pass
// through.
std::string decode_as(const TextEncoding& encoding, std::string_view bytes);
// The two together, and with no BOM.
std::string decode_text(std::string_view bytes);

// Turns typographic spaces, quotes and full-width characters, which web pages and input methods put in, into ASCII.
std::string plain_ascii_forms(std::string_view text);

bool is_utf8(std::string_view text);

// Spells out control characters and stray bytes, so that a stranger's text cannot drive the terminal.
// Masks the secrets of addresses.
std::string printable(std::string_view text);

// How many terminal columns the text takes.
std::size_t display_width(std::string_view text);

// The unsigned number that `width` bytes of a header hold. Throws when they lie past its end.
std::uint64_t number_at(std::string_view bytes, std::size_t offset, std::size_t width, bool big_endian = false);

}  // namespace cudaenv
