#pragma once

#include <string>
#include <string_view>

namespace cudaenv {

// With **** for what opens an address in it: the user and the password, the query, and conda's /t/TOKEN/.
// printable() and print_json() call it, and so cover all output. Call it also before such a text is cut or split,
// since a part of an address may not be recognised.
std::string without_secrets(std::string_view text);

// Its start, for a message.
std::string excerpt(std::string_view text, std::size_t length = 100);

}  // namespace cudaenv
