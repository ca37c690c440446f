#include "util/encoding.hpp"

#include <boost/nowide/utf/utf.hpp>
#include <iterator>

#include "util/text.hpp"

#include "util/error.hpp"

namespace cudaenv {
namespace {

namespace utf = boost::nowide::utf;
using Utf8 = utf::utf_traits<char>;

bool is_code_point(utf::code_point code) {
    return code != utf::illegal && code != utf::incomplete;
}

// Calls `visit(code, bytes)` for each character, and for each byte that is no part of one.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
    while (!text.empty()) {
        const char* stop = text.data();
        const auto code = Utf8::decode(stop, text.data() + text.size());
        const auto length = is_code_point(code) ? static_cast<std::size_t>(stop - text.data()) : 1;
        visit(code, text.substr(0, length));
        text.remove_prefix(length);
    }
}

template <class Unit>
std::string decode_wide(std::string_view bytes, bool big_endian) {
    std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
    for (std::size_t at = 0; at < units.size() * sizeof(Unit); ++at) {
        const std::size_t place = big_endian ? sizeof(Unit) - 1 - at % sizeof(Unit) : at % sizeof(Unit);
        const std::uint32_t byte = static_cast<unsigned char>(bytes[at]);
        units[at / sizeof(Unit)] |= static_cast<Unit>(byte << (8 * place));
    }
    std::string text;
    for (auto at = units.cbegin(); at != units.cend();) {
        const auto code = utf::utf_traits<Unit>::decode(at, units.cend());
        Utf8::encode(is_code_point(code) ? code : U'\uFFFD', std::back_inserter(text));
    }
    return text;
}

// With no BOM, UTF-16 shows itself by the zero half of each ASCII character.
bool has_zero_halves(std::string_view bytes, std::size_t first) {
    bytes = bytes.substr(0, 4096);
    std::size_t zeros = 0;
    for (std::size_t at = first; at < bytes.size(); at += 2) zeros += bytes[at] == '\0' ? 1U : 0U;
    return zeros > bytes.size() / 4;
}

std::string to_utf8(std::string_view bytes) {
    using namespace std::string_view_literals;
    if (bytes.starts_with("\xFF\xFE\0\0"sv)) return decode_wide<char32_t>(bytes, false);
    if (bytes.starts_with("\0\0\xFE\xFF"sv)) return decode_wide<char32_t>(bytes, true);
    if (bytes.starts_with("\xFE\xFF")) return decode_wide<char16_t>(bytes, true);
    if (bytes.starts_with("\xFF\xFE") || has_zero_halves(bytes, 1)) return decode_wide<char16_t>(bytes, false);
    if (has_zero_halves(bytes, 0)) return decode_wide<char16_t>(bytes, true);
    return std::string(bytes);
}

}  // namespace

std::string decode_text(std::string_view bytes) {
    constexpr std::string_view bom = "\xEF\xBB\xBF";
    std::string text = to_utf8(bytes);
    while (text.starts_with(bom)) text.erase(0, bom.size());
    return text;
}

std::string plain_ascii_forms(std::string_view text) {
    std::string result;
    for_each_character(text, [&](utf::code_point code, std::string_view bytes) {
        if (code >= U'！' && code <= U'～') {
            result += static_cast<char>(code - U'！' + '!');
        } else if (code == 0xA0 || code == 0x3000 || code == 0x202F) {
            result += ' ';
        } else if (code == U'“' || code == U'”') {
            result += '"';
        } else if (code == U'‘' || code == U'’') {
            result += '\'';
        } else if (code != 0x200B && code != 0xFEFF && code != 0x1A) {  // 0x1A ends a file made by cmd's copy
            result += bytes;
        }
    });
    return result;
}

bool is_utf8(std::string_view text) {
    bool valid = true;
    for_each_character(text, [&](utf::code_point code, std::string_view) { valid = valid && is_code_point(code); });
    return valid;
}

std::string printable(std::string_view text) {
    std::string result;
    for_each_character(text, [&](utf::code_point code, std::string_view bytes) {
        const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
        if (is_code_point(code) && code >= ' ' && (code < 0x7F || code > 0x9F) && !reorders) {
            result += bytes;
            return;
        }
        for (const char byte : bytes) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    });
    return result;
}

std::size_t display_width(std::string_view text) {
    std::size_t width = 0;
    for_each_character(text, [&](utf::code_point code, std::string_view) {
        const bool wide = (code >= 0x2E80 && code <= 0xD7A3) || (code >= 0xFF00 && code <= 0xFF60);
        width += wide ? 2 : 1;
    });
    return width;
}

std::uint64_t number_at(std::string_view bytes, std::size_t offset, std::size_t width, bool big_endian) {
    if (offset > bytes.size() || width > bytes.size() - offset) throw Error("a header in it is too short");
    std::uint64_t number = 0;
    for (std::size_t index = 0; index < width; ++index)
        number = number << 8U | static_cast<unsigned char>(bytes[offset + (big_endian ? index : width - 1 - index)]);
    return number;
}

}  // namespace cudaenv
