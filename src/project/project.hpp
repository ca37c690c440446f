#pragma once

#include "platform/variables.hpp"
#include "project/program.hpp"
#include "project/recipe.hpp"

namespace cudaenv {

// In the order in which they outrank each other.
enum class FileKind { lock, environment, requirements, package, build, image, instructions };

struct ProjectFile {
    Path path;
    FileKind kind = FileKind::requirements;
    Reader reader = read_pip_file;
    std::string group;      // for a variant, such as gpu for requirements-gpu.txt
    bool is_guess = false;  // its name does not say that it is of this kind
    Statements statements;  // with those of the files that it includes
};

struct Project {
    Path folder;                     // empty when it is only some requirements, or files of them
    std::vector<ProjectFile> files;  // the strongest first
    Problems unread;
    Recipe recipe;
    Program program;
    Strings listed_packages;  // those that the README lists by name under a heading such as "Requirements"
    Paths absent_submodules;  // those that .gitmodules names, and that are still empty
    std::string date;         // the day on which its install files last changed, as 2023-10-17; empty when not known

    // As a message names it.
    std::string name_of_file(const Path& file) const;
    // Such as "requirements.txt, line 3"; empty for what was typed.
    std::string place_of(const Statement& statement) const;
};

// Neither reads a file outside the project; `home`, which may be empty, helps to tell where that ends.

// A file that cannot be read is named in `unread`, and the others still count. `variables` are for running Git.
Project read_project(const Path& folder, const Path& home, const Variables& variables);
// Each is a requirement or a file. Throws when one cannot be read.
Project read_requirements(const Strings& texts, const Path& home);

}  // namespace cudaenv
