// The files of `export modulefile --all`. Each ends in a seal, which tells whether it is still as it was written.
#pragma once

#include "select/context.hpp"
#include "util/reporter.hpp"

namespace cudaenv {

struct ModuleTreeReport {
    Paths written;
    Paths deleted;
    int status = exit_status::done;  // each failure has gone to the reporter
};

// A module for each toolkit, and for each cuDNN that fits it. A file that someone has written or changed stays.
ModuleTreeReport renew_module_tree(const Context& context, const Path& folder, const Reporter& reporter);

}  // namespace cudaenv
