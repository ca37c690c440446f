#pragma once

#include <string>
#include <string_view>

namespace cudaenv {

// What a file's byte-order mark declares. With none, it is UTF-8.
struct TextEncoding {
    std::string_view bom;
    std::size_t width = 1;  // of a unit, in bytes
    bool big_endian = false;
};
TextEncoding declared_encoding(std::string_view bytes);

// Stands for each byte that is no part of a character, such as one of a legacy code page.
constexpr std::string_view unknown_character = "\uFFFD";

// Valid UTF-8, with no NUL and no byte-order mark.
std::string decode_text(std::string_view bytes);
// The same for the first line, which it takes off `bytes`. PowerShell's `>>` appends UTF-16 to a file of any kind, with
// no mark, so only a line's own end says which of the two it is in. `file_start` gives the order of the bytes.
std::string decode_line(std::string_view& bytes, std::string_view file_start);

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
