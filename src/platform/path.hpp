#pragma once

#include <boost/filesystem/path.hpp>

#include "platform/system.hpp"
#include "util/text.hpp"

namespace cudaenv {

// Converts to and from UTF-8 on every system.
using Path = boost::filesystem::path;
using Paths = std::vector<Path>;

inline std::string name_of(const Path& path) {
    return path.filename().string();
}

// `relative` is written with forward slashes.
inline Path below(const Path& folder, const std::string& relative) {
    return folder / Path(relative).make_preferred();
}

// Compares spellings only; follows no link.
bool is_within(const Path& path, const Path& folder);

Strings to_strings(const Paths& paths);

// For a command in a message, which may be pasted into any of this system's shells.
std::string as_typed(const Path& path);

}  // namespace cudaenv

template <>
struct fmt::formatter<cudaenv::Path> {
    static constexpr format_parse_context::iterator parse(format_parse_context& context) { return context.begin(); }
    static format_context::iterator format(const cudaenv::Path& path, format_context& context) {
        const std::string& text = path.string();
        return std::copy(text.begin(), text.end(), context.out());
    }
};
