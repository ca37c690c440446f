#pragma once

#include "core/lock_file.hpp"
#include "select/context.hpp"

namespace cudaenv {

// What a command line gives. A SPEC supplies all three settings; a flag overrides its one.
struct Overrides {
    std::optional<Spec> toolkit;
    std::optional<CudnnSpec> cudnn;
    std::optional<LibraryPath> library_path;
};

// The first of: the SPEC, the shell's choice, the nearest .cuda-version, the global choice, the site's, system.
Request find_request(const Context& context, const Overrides& overrides = {});

// The nearest .cuda-version from this folder upward.
std::optional<Request> find_project_request(const Path& folder);

// The .cuda-version.lock beside this pin, if there is one.
std::optional<LockFile> read_lock_beside(const Path& pin);

// Makes `choice` the shell's own; none takes the shell's choice away.
void set_shell_choice(const std::optional<Choice>& choice, Variables& variables);

}  // namespace cudaenv
