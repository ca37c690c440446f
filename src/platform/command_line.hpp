#pragma once

#include "util/text.hpp"

namespace cudaenv {

// Windows passes a program one line of text, not a list. These are pure, so they are tested on every system.

// A line that the C runtime splits into exactly these words.
std::string join_command_line(const Strings& words);

// What follows the program's name, with its leading space.
std::string_view arguments_in(std::string_view command_line);

// A batch file's arguments pass through cmd, which would run what follows an unquoted & and expand %NAME%.
// The line names this variable, which must be set to "%", wherever a word has that sign.
inline constexpr const char* percent_variable = "CUDAENV_PERCENT";
// What follows cmd.exe. Throws for a word with a line break, which cmd cannot carry.
std::string batch_command_line(const Strings& words);

}  // namespace cudaenv
