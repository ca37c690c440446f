#pragma once

#include <functional>
#include "core/choice.hpp"

namespace cudaenv {

inline constexpr const char* pin_file_name = ".cuda-version";
inline constexpr std::size_t largest_pin = std::size_t{64} << 10;

struct Pin {
    Choice choice;
    Strings warnings;
};

// Whether a key that is not a fixed one names a companion. It is asked only when a pin has such a key.
using KeyTest = std::function<bool(const std::string& key)>;

// `file` is the name that messages give.
Pin parse_pin(std::string_view bytes, const std::string& file, const KeyTest& is_companion = {});

using ToolkitTest = std::function<bool(const Spec&)>;
// A project can link its pin to any file of the user's, so no message quotes a pin that is a link.
Pin parse_pin_file(std::string_view bytes, const Path& file, const KeyTest& is_companion,
                   const ToolkitTest& is_registered);

// Only the lines that are needed, since other managers read the one-line form.
// The lines of `previous` keep their order and their comments, and its unknown keys stay.
std::string format_pin(const Choice& choice, std::string_view previous = {}, const KeyTest& is_companion = {});

}  // namespace cudaenv
