#pragma once

#include "util/text.hpp"

namespace cudaenv {

// Rows of text fields, packed into one line of ASCII that every shell carries unharmed and that is quick to read.
using Records = std::vector<Strings>;

std::string pack_records(const Records& records);
Records unpack_records(std::string_view packed);

}  // namespace cudaenv
