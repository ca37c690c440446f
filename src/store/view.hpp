#pragma once

#include "platform/files.hpp"
#include "store/link_tree.hpp"

namespace cudaenv {

// Holds all views of this toolkit.
Path views_of(const Store& store, const Toolkit& toolkit);

// The views that cudaenv built. Whatever else lies among them is the user's, and so is a copy of one.
Paths views_in(const Store& store);
// Platforms with one kind of processor share a folder of views, so this entry may be another platform's.
bool is_view_of(const Store& store, const Path& view, const Toolkit& toolkit);
// The site that it took something from, or an empty path. None for a view that does not say, as an older release's.
std::optional<Path> site_of_view(const Path& view);

// A new view appears whole or not at all, also when two processes build it at once.
void write_view(const Store& store, LinkTree view, const Path& folder, const Path& site, LongCopy long_copy);

// What remove_views() would delete of them.
Paths own_files_of_views(const Paths& views);
// On Windows a view has hard links to the tree's files, so only both together give them back.
DiskUse use_with_views(const Path& tree, const Paths& views);
// Takes some of views_in(), and sets aside what people have put into them.
void remove_views(const Store& store, const Paths& views);

// The toolkit's own files that have been written to since its views were built, as `cp` does through their links.
Paths overwritten_toolkit_files(const Store& store, const Toolkit& toolkit);
void accept_toolkit_files(const Store& store, const Toolkit& toolkit);

}  // namespace cudaenv
