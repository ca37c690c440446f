#include "util/records.hpp"

#include <charconv>

namespace cudaenv {
namespace {

constexpr char field_end = ',';
constexpr char record_end = '#';
constexpr char escape = '~';

bool is_plain(char c) {
    return is_letter(c) || is_digit(c) || contains("/._:+-", {&c, 1});
}

std::string unescape(std::string_view field) {
    std::string text;
    for (auto at = field.find(escape); at != std::string_view::npos && at + 3 <= field.size();
         at = field.find(escape)) {
        unsigned char byte = 0;
        std::from_chars(field.data() + at + 1, field.data() + at + 3, byte, 16);
        text.append(field.substr(0, at)).push_back(static_cast<char>(byte));
        field.remove_prefix(at + 3);
    }
    return text.append(field);
}

// Calls `visit` with each piece that `end` closes, so a cut-off last piece is dropped.
template <class Visit>
void for_each_piece(std::string_view text, char end, Visit visit) {
    for (auto at = text.find(end); at != std::string_view::npos; at = text.find(end)) {
        visit(text.substr(0, at));
        text.remove_prefix(at + 1);
    }
}

}  // namespace

std::string pack_records(const Records& records) {
    constexpr std::string_view hex = "0123456789abcdef";
    std::string packed;
    for (const auto& record : records) {
        for (const auto& field : record) {
            for (const char c : field) {
                const auto byte = static_cast<unsigned char>(c);
                if (is_plain(c)) {
                    packed += c;
                } else {
                    packed += {escape, hex[byte / 16], hex[byte % 16]};
                }
            }
            packed += field_end;
        }
        packed += record_end;
    }
    return packed;
}

Records unpack_records(std::string_view packed) {
    Records records;
    for_each_piece(packed, record_end, [&](std::string_view record) {
        Strings& fields = records.emplace_back();
        fields.reserve(static_cast<std::size_t>(std::ranges::count(record, field_end)));
        for_each_piece(record, field_end, [&](std::string_view field) { fields.push_back(unescape(field)); });
    });
    return records;
}

}  // namespace cudaenv
