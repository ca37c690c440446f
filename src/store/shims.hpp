#pragma once

#include "discover/layout.hpp"
#include "store/store.hpp"

namespace cudaenv {

// The shims folder holds its own copy of the shim program, so that moving or upgrading cudaenv breaks nothing.
Path stored_shim_program(const Store& store);
// The one that was installed with the running program.
Path installed_shim_program(const Surroundings& surroundings);
// cudaenv itself, beside the running program.
Path installed_program(const Surroundings& surroundings);

bool is_shim(const Path& program);
// The first program of this name on PATH that is no shim.
std::optional<Path> program_behind_shims(const std::string& name, const Variables& variables);

bool are_shims_current(const Store& store, const Surroundings& surroundings);

// The toolkit's programs that get a shim.
Strings shim_names(const Layout& layout, const Knowledge& knowledge);

// Makes sure of a shim for each of `tools`, and for those that always have one.
void add_shims(const Store& store, const Surroundings& surroundings, const Knowledge& knowledge, const Strings& tools);
void remove_other_shims(const Store& store, const Knowledge& knowledge, const Strings& tools);

}  // namespace cudaenv
