#pragma once

#include "platform/files.hpp"
#include "select/context.hpp"
#include "toolkits/registration.hpp"

namespace cudaenv {

struct Scan {
    std::vector<Registration> toolkits;
    std::vector<Companion> new_companions;
    Problems warnings;
};

// Registers what is installed on this machine.
Scan scan_machine(Context& context);

struct AddRequest {
    Paths folders;
    std::string name;                   // empty keeps the one that it has, or takes its version
    std::optional<Path> host_compiler;  // an empty one takes the stored one away
};
// All of them or, after an error, none.
std::vector<Registration> add_toolkits(Context& context, const AddRequest& request);

// Unlike selecting, it never picks the best of several.
Toolkit toolkit_to_remove(const Context& context, const Spec& spec);
// Returns what that has freed; none when its files are not cudaenv's, and stay.
std::optional<DiskUse> remove_toolkit(Context& context, const Toolkit& toolkit);

}  // namespace cudaenv
