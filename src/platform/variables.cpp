#include "platform/variables.hpp"

namespace cudaenv {

std::optional<std::string> Variables::find(std::string_view name) const {
    const auto found = values_.find(name);
    if (found == values_.end()) return std::nullopt;
    return found->second;
}

void Variables::set(const std::string& name, std::optional<std::string> value) {
    if (value) {
        values_.insert_or_assign(name, std::move(*value));
    } else {
        values_.erase(name);
    }
}

Strings Variables::entries(std::string_view name) const {
    const auto found = values_.find(name);
    return found == values_.end() || found->second.empty() ? Strings() : split(found->second, list_separator);
}

void Variables::set_entries(const std::string& name, const Strings& entries) {
    set(name, join(entries, {&list_separator, 1}));
}

Paths Variables::folders(std::string_view name) const {
    Paths found;
    for (const auto& entry : entries(name)) {
        if (!entry.empty()) found.emplace_back(on_windows ? replace_all(entry, "\"", "") : entry);
    }
    return found;
}

}  // namespace cudaenv
