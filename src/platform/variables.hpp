#pragma once

#include <map>

#include "platform/path.hpp"

namespace cudaenv {

// A set of environment variables. Names ignore letter case where the system does.
class Variables {
public:
    using Map = std::map<std::string, std::string, std::conditional_t<on_windows, IgnoringCase, std::less<>>>;

    Variables() = default;
    explicit Variables(Map values) : values_(std::move(values)) {}

    std::optional<std::string> find(std::string_view name) const;
    // Empty when the variable is not set.
    std::string get(std::string_view name) const { return find(name).value_or(""); }
    // No value unsets the variable.
    void set(const std::string& name, std::optional<std::string> value);

    // The entries of a search path such as PATH, empty ones included.
    Strings entries(std::string_view name) const;
    void set_entries(const std::string& name, const Strings& entries);
    // The same without the empty entries.
    Paths folders(std::string_view name) const;

    const Map& all() const { return values_; }

private:
    Map values_;
};

}  // namespace cudaenv
