#include "store/noted_folders.hpp"

#include "platform/files.hpp"

namespace cudaenv {
namespace {

std::string ending_of(Noted kind) {
    return kind == Noted::pinned ? ".pinned" : ".linked";
}

Path note_of(const Store& store, Noted kind, const Path& folder) {
    return store.noted() / (quick_hash(real_path(folder).string()) + ending_of(kind));
}

}  // namespace

void note_folder(const Store& store, Noted kind, const Path& folder) try {
    const Path note = note_of(store, kind, folder);
    if (read_file(note) == real_path(folder).string()) return;
    make_folders(note.parent_path());
    replace_file(note, real_path(folder).string());
} catch (const Error&) {
    throw_if_interrupted();
}

void forget_folder(const Store& store, Noted kind, const Path& folder) {
    remove_tree_quietly(note_of(store, kind, folder));
}

Paths noted_folders(const Store& store, Noted kind) {
    Paths folders;
    for (const auto& note : find_paths(store.noted(), "*" + ending_of(kind))) {
        if (const Path folder = is_file(note) ? read_file(note).value_or("") : ""; folder.is_absolute())
            add_once(folders, real_path(folder));
    }
    std::ranges::sort(folders);
    return folders;
}

}  // namespace cudaenv
