#pragma once

#include "shell/shell.hpp"
#include "store/store.hpp"

namespace cudaenv {

// The lines that load the integration, wherever cudaenv is installed. It prepares the folder that they put on PATH.
std::string startup_lines(const Surroundings& surroundings, const Store& store, const Shell& shell);

// These two keep the lines that the user has put into the block. They throw when one of cudaenv's own has been changed.

// `content` with `lines` in cudaenv's marked block, which is added at the end if there is none.
// No content stands for a file that does not exist.
std::string with_block(const std::optional<std::string>& content, const std::string& lines);

// Gives back, byte for byte, what with_block() was given.
std::optional<std::string> without_block(const std::string& content);

}  // namespace cudaenv
