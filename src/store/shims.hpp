#pragma once

#include "discover/layout.hpp"
#include "store/store.hpp"

namespace cudaenv {

// The shims folder holds its own copy of the shim program, so that moving or upgrading cudaenv breaks nothing.
Path stored_shim_program(const Store& store);
// The one that was installed with the running program.
Path installed_shim_program(const Surroundings& surroundings);
// cudaenv itself, beside that one.
Path installed_program(const Surroundings& surroundings);

// The folder that `setup` puts on PATH, so that `cudaenv` is found. A Python's folder would bring its python and pip
// along. In its place Linux gets the folder of program_link(), and Windows none: shim_entries() are enough there.
std::optional<Path> prepare_folder_for_path(const Store& store, const Surroundings& surroundings);
Path program_link(const Store& store);
bool is_set_up_from_python(const Store& store);

// On Windows: what gives cmd its `cudaenv`, and what cmd runs at its start.
Path batch_file_of(const Store& store);
Path cmd_start_file(const Store& store);
inline constexpr const char* cmd_start_name = ".cudaenv-start.bat";
// Whether `cudaenv` on this PATH is such a batch file.
bool is_batch_file_first(const Variables& variables);

// What goes on PATH on Windows. PowerShell must not find the batch file, since cmd would then act on a > or an & in
// the user's text. So a folder with a cudaenv.exe comes first, behind a space, which only PowerShell skips.
Strings shim_entries(const Store& store);
// That cudaenv.exe, which is a shim, and what it stands for.
Path powershells_program(const Store& store);
Path program_behind_powershells(const Surroundings& surroundings);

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
