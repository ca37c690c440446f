#pragma once

#include <map>

#include "platform/path.hpp"

namespace cudaenv {

// What a folder of links should hold, by relative place with forward slashes. Folders on the way are real ones.
struct LinkTree {
    std::map<std::string, Path> links;  // to an absolute path, or on Linux to a relative one inside the tree
    std::map<std::string, std::string> texts;
};

// Fills `folder`, or brings it up to date one entry at a time, so that programs running from it are not disturbed.
// Windows gets hard links or copies.
void write_link_tree(const LinkTree& tree, const Path& folder);

}  // namespace cudaenv
