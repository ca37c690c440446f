#pragma once

#include "install/plan.hpp"

namespace cudaenv {

// What an install would fetch, as the rows of a table. Each ends with the total, where that is known.

// A row for each file, or package of conda's.
std::vector<Strings> rows_by_file(const Context& context, const InstallPlan& plan);
// A row for the toolkit, each library and the compiler.
std::vector<Strings> rows_by_piece(const Context& context, const InstallPlan& plan);

}  // namespace cudaenv
