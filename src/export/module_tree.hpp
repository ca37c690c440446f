// The files of `export modulefile --all`. Each ends in a seal, which tells whether it is still as it was written.
#pragma once

#include "select/activation.hpp"

namespace cudaenv {

// By the module's version. With no cuDNN in its name, it has the one that `use` would select.
std::map<std::string, Choice> all_modules(const Catalog& catalog);

// Throws rather than overwrite a file that someone has written or changed.
void write_module(const Context& context, const Path& file, const Choice& choice);

// For a file that is none of all_modules(). It is deleted if it is unchanged, and was written from the entries that
// are in sight now. Returns whether it was.
bool delete_stale_module(const Context& context, const Path& file);

}  // namespace cudaenv
