#pragma once

#include "core/plan.hpp"

namespace cudaenv {

// What it takes for a selection to win over another CUDA that a compiler would search first.

// Takes another CUDA's headers off the compilers' search paths. A folder that holds other software too is searched
// after the selection. `base` is the environment with no selection applied.
void hide_rival_headers(const Locations& locations, const Variables& base, Plan& plan);

// Makes builds meet the view's guards. A guard gives way to a file of its name in a folder that the user has named.
void plan_guards(const Locations& locations, const Variables& base, Plan& plan);

// A file in the system's folders that has the name of one of these libraries of the selection. Unlike GCC, Clang
// searches there before LIBRARY_PATH.
std::optional<Path> rival_in_system(const Locations& locations, const Strings& libraries, const Variables& variables);

// Gives Clang the selection's libraries as its last -L.
void put_libraries_first_for_clang(const Locations& locations, const Variables& base, Plan& plan);

}  // namespace cudaenv
