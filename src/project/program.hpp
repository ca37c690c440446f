#pragma once

#include "platform/path.hpp"

namespace cudaenv {

// An import of what is not the project's own.
struct Import {
    std::string module;  // such as scipy.misc
    Strings names;       // those after `from MODULE import`
    Path file;
    std::size_t line = 0;
    bool is_optional = false;  // the main program may do without it, so it need work only where it is installed
};

// What the project's Python code imports. It is read, and never run.
struct Program {
    bool is_python = true;  // false where Python only helps a program in another language
    // What starting the main program always imports, through the project's own modules too. The standard library's
    // are among them. After those come the optional ones of its other modules, and a library's own package.
    std::vector<Import> imports;
    std::vector<Import> of_local_names;  // named like a folder or a module of the project, as a local package may be
    Strings used_by_main;      // the top names of those, and of the imports under a condition or in a function
    Strings used_anywhere;     // the same for all files
    bool is_complete = false;  // there are Python files, and all were read
};

}  // namespace cudaenv
