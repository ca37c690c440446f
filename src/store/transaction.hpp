#pragma once

#include <functional>

#include "store/inventory.hpp"
#include "store/staging.hpp"

namespace cudaenv {

// One change of the store. It holds the writers' lock, so do slow work in a Staging folder first.
// Writing registry.toml is the moment of change: short of it, even after a kill, everything is put back.
class Transaction {
public:
    explicit Transaction(Store store);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    const Store& store() const { return store_; }
    // The entries of every platform.
    Catalog& catalog() { return catalog_; }

    // Move a tree that was built and flushed in staging to its place, and register it. They return the whole entry.
    // An entry of that name, or of that version and CUDA, must not be in the catalog.
    Toolkit adopt(const Path& staged, Toolkit toolkit);
    Companion adopt(const Path& staged, Companion build);

    // Joins a flushed tree to one that cudaenv unpacked, whose path builds have recorded. What is there stays, except
    // the files at its top, which describe it. This cannot be undone: after a kill, the next command finishes it.
    void add_to(const Path& root, const Path& staged) { join_tree(root, staged, false); }

    // The same, but each of its files takes the place of the one that is there.
    void replace_in(const Path& root, const Path& staged) { join_tree(root, staged, true); }

    // Has the views deleted, at the end, of the toolkits that are then not registered.
    void discard_unused_views();
    // For an entry that was taken out. After the commit its views are deleted, and so is this tree, if cudaenv itself
    // unpacked it and no entry has it any more. What people have put into them is set aside.
    // Returns what that frees together with `going_views`; none when the tree is not cudaenv's.
    std::optional<DiskUse> discard(const Path& root, const Paths& going_views);

    void commit();

private:
    void move_in(const Path& staged, const Path& wanted, const std::function<Catalog(const Path&)>& entry_at);
    void join_tree(const Path& root, const Path& staged, bool replaces);
    void note_in_journal(const Path& tree);

    Store store_;
    File lock_;
    Catalog catalog_;
};

// In every tree that cudaenv unpacked. It holds the tree's entry, in the format of registry.toml.
inline constexpr const char* ownership_file = ".cudaenv-entry.toml";

// True only for a real folder, directly in one of the tree_folders(), that holds the ownership file.
bool is_unpacked_by_cudaenv(const Store& store, const Path& root);
Paths unpacked_trees(const Store& store);

// Writes the ownership file, and takes all that the tree holds now for cudaenv's own.
void mark_as_unpacked(const Store& store, const Path& root, const Catalog& entry);

// The lock that every writer holds.
File lock_store(const Store& store);

// Deletes what killed processes left in the store. It never waits or fails: what stays is the next writer's to clear.
void clear_debris(const Store& store);

// Makes registry.toml readable again from its last good copy, and registers each unpacked tree that it lacks.
// The damaged file is kept beside it. Returns what was done, a line each. A newer format is refused.
Strings recover_catalog(const Store& store);

}  // namespace cudaenv
