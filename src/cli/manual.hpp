#pragma once

#include <string>

namespace cudaenv {

// docs/commands.md, docs/codes.md and docs/cudaenv.1.
std::string page_of_commands();
std::string page_of_codes();
std::string man_page();

}  // namespace cudaenv
