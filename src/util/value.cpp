#include "util/value.hpp"

namespace cudaenv {

Value::Value(const Strings& texts) : kind_(Kind::list), items_(texts.begin(), texts.end()) {}

Value Value::list(std::vector<Value> items) {
    Value value;
    value.kind_ = Kind::list;
    value.items_ = std::move(items);
    return value;
}

Value Value::object(const std::vector<std::pair<std::string, Value>>& members) {
    Value value;
    value.kind_ = Kind::object;
    return value.with(members);
}

Value Value::with(const std::vector<std::pair<std::string, Value>>& members) const {
    Value value = *this;
    for (const auto& [key, member] : members) value.set(key, member);
    return value;
}

void Value::set(std::string key, Value member) {
    keys_.push_back(std::move(key));
    items_.push_back(std::move(member));
}

void Value::locate(std::shared_ptr<const std::string> file, std::size_t line) {
    file_ = std::move(file);
    line_ = line;
}

const Value& Value::operator[](std::string_view key) const {
    static const Value absent;
    const auto found = std::ranges::find(keys_, key);
    return found == keys_.end() ? absent : items_[static_cast<std::size_t>(found - keys_.begin())];
}

bool Value::as_flag() const {
    if (kind_ != Kind::flag) throw mistake("true or false is expected");
    return number_ != 0;
}

std::int64_t Value::as_number() const {
    if (kind_ != Kind::number) throw mistake("a whole number is expected");
    return number_;
}

const std::string& Value::as_text() const {
    if (kind_ != Kind::text) throw mistake("text in quotes is expected");
    return text_;
}

const Value& Value::required(std::string_view key) const {
    if (!has(key)) throw mistake(fmt::format("'{}' is missing", key));
    return (*this)[key];
}

std::string Value::text_or(std::string_view key, std::string_view fallback) const {
    return has(key) ? text(key) : std::string(fallback);
}

const std::vector<Value>& Value::rows(std::string_view key) const {
    const Value& member = (*this)[key];
    if (!member.is_null() && member.kind_ != Kind::list) throw member.mistake(fmt::format("'{}' must be a list", key));
    return member.items_;
}

Strings Value::texts(std::string_view key) const {
    Strings result;
    for (const auto& item : rows(key)) result.push_back(item.as_text());
    return result;
}

Error Value::mistake(std::string_view what) const {
    if (!file_) return Error(std::string(what));
    if (line_ == 0) return Error(fmt::format("{}: {}", *file_, what));
    return Error(fmt::format("{}, line {}: {}", *file_, line_, what));
}

}  // namespace cudaenv
