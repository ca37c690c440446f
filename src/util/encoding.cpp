#include "util/encoding.hpp"

#include <boost/nowide/utf/utf.hpp>
#include <iterator>

#include "util/text.hpp"

#include <boost/nowide/utf/convert.hpp>
#include "util/error.hpp"
#include "util/secrets.hpp"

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
std::string decode_units(const TextEncoding& encoding, std::string_view bytes) {
    std::basic_string<Unit> units;
    for (std::size_t at = 0; at + sizeof(Unit) <= bytes.size(); at += sizeof(Unit))
        units += static_cast<Unit>(number_at(bytes, at, sizeof(Unit), encoding.big_endian));
    return utf::convert_string<char>(units.data(), units.data() + units.size());
}

}  // namespace

TextEncoding encoding_of(std::string_view bytes) {
    using namespace std::string_view_literals;
    for (const TextEncoding& known :
         {TextEncoding{"\xFF\xFE\0\0"sv, 4}, TextEncoding{"\0\0\xFE\xFF"sv, 4, true}, TextEncoding{"\xFF\xFE", 2},
          TextEncoding{"\xFE\xFF", 2, true}, TextEncoding{"\xEF\xBB\xBF"}}) {
        if (bytes.starts_with(known.bom)) return known;
    }
    const auto zero = bytes.substr(0, 2).find('\0');
    return zero == std::string_view::npos ? TextEncoding() : TextEncoding{"", 2, zero == 0};
}

std::string decode_as(const TextEncoding& encoding, std::string_view bytes) {
    std::string text = encoding.width == 1   ? std::string(bytes)
                       : encoding.width == 2 ? decode_units<char16_t>(encoding, bytes)
                                             : decode_units<char32_t>(encoding, bytes);
    std::erase(text, '\0');
    return text;
}

std::string decode_text(std::string_view bytes) {
    return replace_all(decode_as(encoding_of(bytes), bytes), "\xEF\xBB\xBF", "");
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
    for_each_character(without_secrets(text), [&](utf::code_point code, std::string_view bytes) {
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
