#pragma once

#include "store/inventory.hpp"

namespace cudaenv {

// On Windows a view is made of hard links. Those are refused for a file on another drive, and for one that the user
// cannot write, as in Program Files. Such a file is copied once, and the store's copies/ keeps a hard link to that
// copy for later views.

// A prompt or a starting Python must not wait for a long copy.
enum class LongCopy { allowed, refused };

// Lists these files of copies/ as cudaenv's own.
void note_copies(const Paths& copies);
// Deletes those that cudaenv made, and that no view has any more.
void remove_unused_copies(const Store& store);

// What a folder of links should hold, by relative place with forward slashes. Folders on the way are real ones.
struct LinkTree {
    std::map<std::string, Path> links;         // to an absolute path, or on Linux to a relative one inside the tree
    std::map<std::string, std::string> texts;  // one that starts with #! can be run
};

// Fills `folder`, or brings it up to date one entry at a time, so that programs running from it are not disturbed.
// Windows gets hard links or copies. What `inventory` does not know stays, or is set aside if it is in the way.
void write_link_tree(const Store& store, const LinkTree& tree, const Path& folder, Inventory inventory,
                     LongCopy long_copy);

}  // namespace cudaenv
