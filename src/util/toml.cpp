// toml++ 3.3 asserts, or under NDEBUG assumes, things that bad input such as "[[[" breaks; it then reports them itself.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>

#include <sstream>

#include "util/encoding.hpp"
#include "util/value.hpp"

namespace cudaenv {
namespace {

Value from_node(const toml::node& node, const std::shared_ptr<const std::string>& file) {
    Value value;
    if (const auto* table = node.as_table()) {
        value = Value::object();
        for (const auto& [key, member] : *table) value.set(lower(key.str()), from_node(member, file));
    } else if (const auto* array = node.as_array()) {
        value = Value::list();
        for (const auto& item : *array) value.add(from_node(item, file));
    } else if (const auto* text = node.as_string()) {
        value = text->get();
    } else if (const auto* flag = node.as_boolean()) {
        value = flag->get();
    } else if (const auto* number = node.as_integer()) {
        value = number->get();
    }
    value.locate(file, node.source().begin.line);
    // A bare 10.10 would read as 10.1.
    if (value.is_null()) throw value.mistake("write versions and dates in quotes");
    return value;
}

toml::table to_table(const Value& object);

template <class Insert>
void insert_node(const Value& value, Insert insert);

toml::array to_array(const Value& list) {
    toml::array array;
    for (const auto& item : list.items()) insert_node(item, [&](auto node) { array.push_back(std::move(node)); });
    return array;
}

toml::table to_table(const Value& object) {
    toml::table table;
    for (const auto& key : object.keys())
        insert_node(object[key], [&](auto node) { table.insert(key, std::move(node)); });
    return table;
}

template <class Insert>
void insert_node(const Value& value, Insert insert) {
    switch (value.kind()) {
        case Value::Kind::flag:
            return insert(value.as_flag());
        case Value::Kind::number:
            return insert(value.as_number());
        case Value::Kind::text:
            return insert(value.as_text());
        case Value::Kind::list:
            if (!value.items().empty()) insert(to_array(value));
            return;
        case Value::Kind::object:
            return insert(to_table(value));
        case Value::Kind::null:
            return;
    }
}

// toml++ recurses once for each part of a dotted key, with no limit of its own.
void refuse_deep_keys(std::string_view text, const std::string& file) {
    constexpr std::ptrdiff_t most_dots = 500;
    for (const auto& line : split(text, '\n')) {
        if (std::ranges::count(line, '.') > most_dots)
            throw Error(fmt::format("{}: a line is nested too deeply", file));
    }
}

}  // namespace

Value parse_toml(std::string_view bytes, const std::string& file) {
    const std::string text = replace_all(replace_all(decode_text(bytes), "\r\n", "\n"), "\r", "\n");
    refuse_deep_keys(text, file);
    try {
        return from_node(toml::parse(text), std::make_shared<const std::string>(file));
    } catch (const toml::parse_error& problem) {
        const auto cause = is_utf8(text) ? problem.description() : "it is in a legacy code page; save it as UTF-8";
        throw Error(fmt::format("{}, line {}: {}", file, problem.source().begin.line, cause));
    }
}

std::string to_toml(const Value& document) {
    const toml::table table = to_table(document);
    std::ostringstream text;
    text << toml::toml_formatter(table, toml::format_flags::allow_unicode_strings) << '\n';
    return text.str();
}

}  // namespace cudaenv
