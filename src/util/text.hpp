#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudaenv {

using Strings = std::vector<std::string>;

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
constexpr bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
constexpr bool is_control(char c) {
    return static_cast<unsigned char>(c) < ' ' || c == '\x7f';
}
constexpr bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

// In lower case.
constexpr bool is_hexadecimal(std::string_view text, std::size_t digits) {
    return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

template <class Item, class Wanted>
bool holds(const std::vector<Item>& items, const Wanted& wanted) {
    return std::find(items.begin(), items.end(), wanted) != items.end();
}

template <class Item>
void add_once(std::vector<Item>& items, const Item& item) {
    if (!holds(items, item)) items.push_back(item);
}

template <class Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
    items.insert(items.end(), more.begin(), more.end());
}

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
bool same_ignoring_case(std::string_view left, std::string_view right);
struct IgnoringCase {
    using is_transparent = void;
    bool operator()(std::string_view left, std::string_view right) const { return lower(left) < lower(right); }
};

// A key keeps the spelling that it was first given.
template <class Item>
class ByName : public std::map<std::string, Item, IgnoringCase> {
public:
    using std::map<std::string, Item, IgnoringCase>::map;
    // An empty one when there is none.
    Item get(std::string_view name) const { return this->contains(name) ? this->find(name)->second : Item(); }
};

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// Keeps empty pieces, so joining them gives the text back.
Strings split(std::string_view text, char separator);
// Lines may end in LF, CRLF or CR.
Strings split_lines(std::string_view text);
std::string join(const Strings& pieces, std::string_view separator);

// What follows the first `marker`, or nothing.
std::string_view after(std::string_view text, std::string_view marker);
// What precedes the first `marker`, or all of the text.
std::string_view before(std::string_view text, std::string_view marker);

std::optional<std::uint64_t> parse_number(std::string_view digits);

// `*` stands for any run of characters.
bool matches_pattern(std::string_view pattern, std::string_view text);
bool matches_any(const Strings& patterns, std::string_view text);

// The candidate that `typed` is most likely a slip for.
std::optional<std::string> closest_match(std::string_view typed, const Strings& candidates);

std::string human_size(std::uint64_t bytes);

// Tells whether a text has changed. It does not resist forgery.
std::string quick_hash(std::string_view text);

}  // namespace cudaenv
