#pragma once

#include "project/program.hpp"

namespace cudaenv {

struct ImportLine {
    Import import;                     // its module starts with dots where it is relative. It has no file yet
    bool is_certain = true;            // it runs whenever the file does
    bool follows_path_change = false;  // sys.path was named before it
};

// The imports of a Python file, with those of import_module("name").
std::vector<ImportLine> read_imports(std::string_view text);
std::vector<ImportLine> read_notebook_imports(std::string_view text);

}  // namespace cudaenv
