#pragma once

#include "platform/files.hpp"
#include "select/build_settings.hpp"

namespace cudaenv {

// Once it is whole, so that its removal can tell what was changed later.
void record_files_of_gcc(const Path& folder);

// The one in the user's store that `typed` means: a version such as 12, or its folder's name.
StoredGcc gcc_to_remove(const Context& context, const std::string& typed);
// The toolkits that had it go back to the system's compiler. What people have put into it is set aside.
DiskUse remove_gcc(Context& context, const StoredGcc& gcc);

}  // namespace cudaenv
