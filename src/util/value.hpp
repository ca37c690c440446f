#pragma once

#include <memory>
#include <utility>

#include "util/error.hpp"
#include "util/text.hpp"

namespace cudaenv {

// A TOML or JSON document. It keeps both parsers out of every other file, and knows the line that it came from.
class Value {
public:
    enum class Kind { null, flag, number, text, list, object };

    Value() = default;
    Value(bool flag) : kind_(Kind::flag), number_(flag ? 1 : 0) {}
    Value(std::int64_t number) : kind_(Kind::number), number_(number) {}
    Value(std::string text) : kind_(Kind::text), text_(std::move(text)) {}
    Value(const char* text) : Value(std::string(text)) {}
    Value(const Strings& texts);
    static Value list(std::vector<Value> items = {});
    static Value object(const std::vector<std::pair<std::string, Value>>& members = {});

    void add(Value item) { items_.push_back(std::move(item)); }
    void set(std::string key, Value member);
    // The same object with more members.
    Value with(const std::vector<std::pair<std::string, Value>>& members) const;
    void locate(std::shared_ptr<const std::string> file, std::size_t line);

    // Zero when it is not known.
    std::size_t line() const { return line_; }
    Kind kind() const { return kind_; }
    bool is_null() const { return kind_ == Kind::null; }
    bool has(std::string_view key) const { return !(*this)[key].is_null(); }
    // A member that is absent reads as null.
    const Value& operator[](std::string_view key) const;
    // The members' names, in the order of items().
    const Strings& keys() const { return keys_; }
    const std::vector<Value>& items() const { return items_; }

    // These throw an error that names the file and the line when the kind is another.
    bool as_flag() const;
    std::int64_t as_number() const;
    const std::string& as_text() const;
    const std::string& text(std::string_view key) const { return required(key).as_text(); }
    std::int64_t number(std::string_view key) const { return required(key).as_number(); }
    std::string text_or(std::string_view key, std::string_view fallback = {}) const;
    bool flag(std::string_view key) const { return has(key) && (*this)[key].as_flag(); }
    Strings texts(std::string_view key) const;
    const std::vector<Value>& rows(std::string_view key) const;

    Error mistake(std::string_view what) const;

private:
    const Value& required(std::string_view key) const;

    Kind kind_ = Kind::null;
    std::int64_t number_ = 0;
    std::string text_;
    Strings keys_;
    std::vector<Value> items_;
    std::shared_ptr<const std::string> file_;
    std::size_t line_ = 0;
};

inline Value text_or_null(const std::string& text) {
    return text.empty() ? Value() : Value(text);
}

// Fractions and dates, which no format of cudaenv's has.
enum class OtherScalars { refused, ignored };

// `file` is the name that errors give. Keys are read in any letter case.
Value parse_toml(std::string_view bytes, const std::string& file, OtherScalars others = OtherScalars::refused);
std::string to_toml(const Value& document);

Value parse_json(std::string_view bytes, const std::string& file);
std::string to_json(const Value& document);

}  // namespace cudaenv
