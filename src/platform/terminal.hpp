#pragma once

#include <string>
#include <string_view>

namespace cudaenv {

enum class Stream { input, output, messages };

bool is_terminal(Stream stream);

// Writes UTF-8 at once. False when the bytes could not be written.
bool write_to(Stream stream, std::string_view text);

// The next piece of standard input; empty at its end.
std::string read_input();
// Makes a pipe or a device this process's standard input.
void take_input_from(const std::string& path);

std::size_t terminal_columns();

}  // namespace cudaenv
