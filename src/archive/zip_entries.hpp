#pragma once

#include "archive/tree_writer.hpp"

namespace cudaenv {

// A file of a zip that has been checked and given its place, and has yet to be written.
struct PendingEntry {
    std::size_t number = 0;  // in the archive's order
    std::uint64_t size = 0;
    Path file;
    bool executable = false;
};

// Each entry of a zip is compressed by itself, so a few threads write them, each with a reader of its own.
void write_zip_entries(const FileBytes& zip, std::vector<PendingEntry> entries, TreeWriter& tree);

}  // namespace cudaenv
