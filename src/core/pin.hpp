#pragma once

#include "core/choice.hpp"

namespace cudaenv {

inline constexpr const char* pin_file_name = ".cuda-version";
inline constexpr std::size_t largest_pin = std::size_t{64} << 10;

struct Pin {
    Choice choice;
    Strings warnings;
};

// `file` is the name that messages give.
Pin parse_pin(std::string_view bytes, const std::string& file);

// Only the lines that are needed, since other managers read the one-line form.
// The comments and unknown keys of `previous` are kept.
std::string format_pin(const Choice& choice, std::string_view previous = {});

}  // namespace cudaenv
