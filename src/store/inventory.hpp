#pragma once

#include "store/store.hpp"

namespace cudaenv {

// What cudaenv put into a view or an unpacked tree. People copy their own files into those, since NVIDIA's guides tell
// them to. A place is a path below the folder, with forward slashes.
class Inventory {
public:
    using Test = std::function<bool(const std::string& place)>;

    // For a folder that has none yet, `is_ours` says what to list.
    static Inventory of(const Path& folder, const Test& is_ours);
    // Empty for a folder that has none.
    static Inventory recorded_in(const Path& folder);

    // Whether what lies there is what cudaenv left.
    bool is_ours(const std::string& place) const;
    // Whether nothing that cudaenv left is lost or changed.
    bool is_whole() const;
    Strings foreign_places() const;
    // Our files that have been written to, and our links to a file outside that has.
    Strings overwritten_places() const;
    // For a place that it lists.
    bool has_other_size(const std::string& place) const { return entries_.at(place).size != entry_now(place).size; }
    bool lists(const std::string& place) const { return entries_.contains(place); }

    // Takes what lies there now for ours.
    void note(const std::string& place) { note(place, below(folder_, place)); }
    // The same for a file that is about to be moved there.
    void note(const std::string& place, const Path& file) { entries_[place] = entry_of(file); }
    void keep_only(const Test& wanted);
    // Writes only when something has changed.
    void save() const { save_in(folder_); }
    void save_in(const Path& folder) const;

private:
    struct Entry {
        std::string link;  // empty for a file
        std::string size;
        std::string modified;
        std::string identity;
    };

    explicit Inventory(Path folder) : folder_(std::move(folder)) {}
    static Entry entry_of(const Path& path);
    Entry entry_now(const std::string& place) const { return entry_of(below(folder_, place)); }
    bool was_written_to(const Entry& then, const Entry& now) const;

    Path folder_;
    std::map<std::string, Entry> entries_;
    bool is_copy_ = false;  // the store was copied, so only sizes can be compared
};

inline constexpr const char* inventory_file = ".cudaenv-files";

// Everything below `folder` but real folders, the inventory and temporary files.
Strings places_in(const Path& folder);

// Moves these out of a folder of the store, to where cudaenv never deletes anything, and says so.
void set_aside(const Store& store, const Path& folder, const Strings& places);

}  // namespace cudaenv
