#include "store/link_tree.hpp"

#include <set>

#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "platform/progress.hpp"
#include "store/staging.hpp"

namespace cudaenv {
namespace {

constexpr std::uint64_t longest_quick_copy = 50'000'000;

struct FileToLink {
    Path source;
    Path target;  // nothing lies there yet
};

Path kept_copy_of(const Store& store, const Path& source) {
    return store.copies() / quick_hash(lower(source.parent_path().string())) / source.filename();
}

// A folder of copies starts with an empty one, which stands for all that is copied until it is first filled in.
Inventory inventory_of_copies(const Path& folder) {
    return Inventory::of(folder, [&](const std::string&) { return is_file(folder / inventory_file); });
}

bool link_to_kept_copy(const Store& store, const FileToLink& file) {
    const Path kept = kept_copy_of(store, file.source);
    return is_copy_of(file.source, kept) && try_hard_link(kept, file.target);
}

void announce_copy(const Store& store, std::uint64_t bytes) {
    if (const std::uint64_t free = free_space(store.root); bytes > free) {
        throw Error(fmt::format("this selection needs a copy of {}, and {} has {} free", human_size(bytes), store.root,
                                human_size(free)),
                    {by_hand("free some space, or set CUDAENV_ROOT to another disk")});
    }
    if (bytes > longest_quick_copy)
        tell(fmt::format("Copying {} of CUDA's files, since they cannot be linked. This is done once",
                         human_size(bytes)));
}

// Lets later views share it.
void share_copy(const Store& store, const Path& source, const Path& copy) {
    const Path kept = kept_copy_of(store, source);
    if (is_copy_of(source, kept)) return;
    if (!is_folder(kept.parent_path())) {
        make_folders(kept.parent_path());
        Inventory::recorded_in(kept.parent_path()).save();
    }
    if (is_present(kept) && !has_other_names(kept) && !inventory_of_copies(kept.parent_path()).is_ours(name_of(kept)))
        set_aside(store, kept.parent_path(), {name_of(kept)});
    remove_tree_quietly(kept);
    try_hard_link(copy, kept);  // on a disk with no hard links, each view has its own copy
}

// Before it copies anything, it checks the free space, and says how much it is.
void link_or_copy_once(const Store& store, const std::vector<FileToLink>& files, LongCopy long_copy) {
    std::vector<FileToLink> unlinked;
    std::set<Path> sources;
    std::uint64_t bytes = 0;
    for (const auto& file : files) {
        throw_if_interrupted();
        if (try_hard_link(file.source, file.target) || link_to_kept_copy(store, file)) continue;
        unlinked.push_back(file);
        if (sources.insert(file.source).second) bytes += stamp_of(file.source).size;
        if (bytes > longest_quick_copy && long_copy == LongCopy::refused) {
            throw Error("this selection is not ready yet: its files must be copied once, which takes a while",
                        {by_hand("run `cudaenv use` in this folder")});
        }
    }
    announce_copy(store, bytes);
    const auto progress = start_progress("Copying", bytes);
    for (const auto& file : unlinked) {
        throw_if_interrupted();
        if (link_to_kept_copy(store, file)) continue;
        copy_regular_file(file.source, file.target);
        share_copy(store, file.source, file.target);
        progress(stamp_of(file.target).size);
    }
}

// A folder cannot be hard-linked, so each of its files is.
LinkTree file_by_file(const LinkTree& tree) {
    LinkTree files{.texts = tree.texts};
    for (const auto& [place, source] : tree.links) {
        if (is_file(source)) files.links.emplace(place, source);
        walk_tree(source, [&, top = source, start = place + "/"](const Path& file) {
            if (is_file(file)) files.links.emplace(start + file.lexically_relative(top).generic_string(), file);
        });
    }
    return files;
}

template <class Map>
bool leads_to_entry(const Map& entries, const std::string& folder) {
    const auto next = entries.lower_bound(folder + "/");
    return next != entries.end() && next->first.starts_with(folder + "/");
}

bool is_in_place(const LinkTree& tree, const std::string& place, const Path& path) {
    if (const auto link = tree.links.find(place); link != tree.links.end())
        return this_system.has_symbolic_links ? read_link(path) == link->second : is_copy_of(link->second, path);
    const auto text = tree.texts.find(place);
    return text != tree.texts.end() && !is_link(path) && stamp_of(path).size == text->second.size() &&
           read_file(path) == text->second;
}

// Deletes what is ours and no longer wanted, and lists what is not ours and lies in the way.
void clear_way(const LinkTree& tree, const Inventory& inventory, const Path& folder, const std::string& prefix,
               Strings& obstacles) {
    clear_abandoned_temporaries(folder);
    for (const auto& name : list_folder(folder)) {
        const std::string place = prefix + name;
        const Path path = folder / name;
        const bool wanted_folder = leads_to_entry(tree.links, place) || leads_to_entry(tree.texts, place);
        const bool wanted_entry = tree.links.contains(place) || tree.texts.contains(place);
        if (is_real_folder(path)) {
            const bool was_empty = list_folder(path).empty();
            clear_way(tree, inventory, path, place + "/", obstacles);
            if (!wanted_folder && (wanted_entry || !was_empty) && list_folder(path).empty()) remove_tree(path);
            if (wanted_entry && is_present(path)) obstacles.push_back(place);
        } else if (inventory.is_ours(place)) {
            if (!wanted_entry) remove_tree(path);
        } else if (wanted_folder || (wanted_entry && !is_in_place(tree, place, path))) {
            obstacles.push_back(place);
        }
    }
}

// It is made at the top of the tree, where the next command finds it if this one is killed.
void place_entry(const Path& folder, const std::string& place, const std::function<void(const Path&)>& make) {
    make_folders(below(folder, place).parent_path());
    replace_with(below(folder, place), make, folder);
}

// All that is missing is linked or copied first, so that a refusal leaves the tree as it was.
std::map<std::string, Path> stage_missing_files(const Store& store, const LinkTree& tree, const Path& folder,
                                                const Path& staging, LongCopy long_copy) {
    std::map<std::string, Path> staged;
    std::vector<FileToLink> files;
    for (const auto& [place, source] : tree.links) {
        if (!is_in_place(tree, place, below(folder, place)))
            files.push_back({source, staged[place] = staging / std::to_string(files.size())});
    }
    link_or_copy_once(store, files, long_copy);
    Paths kept;
    for (const auto& [place, source] : tree.links) {
        if (is_copy_of(source, kept_copy_of(store, source))) kept.push_back(kept_copy_of(store, source));
    }
    note_copies(kept);
    return staged;
}

}  // namespace

void note_copies(const Paths& copies) {
    std::map<Path, Strings> by_folder;
    for (const auto& copy : copies) by_folder[copy.parent_path()].push_back(name_of(copy));
    for (const auto& [folder, names] : by_folder) {
        Inventory inventory = Inventory::recorded_in(folder);
        for (const auto& name : names) inventory.note(name);
        inventory.save();
    }
}

void remove_unused_copies(const Store& store) {
    for (const auto& folder : is_link(store.copies()) ? Paths() : find_paths(store.copies(), "*")) {
        if (is_link(folder) || !is_file(folder / inventory_file)) continue;
        clear_abandoned_temporaries(folder);
        const Inventory inventory = inventory_of_copies(folder);
        for (const auto& file : find_paths(folder, "*")) {
            if (inventory.is_ours(name_of(file)) && !has_other_names(file)) remove_tree_quietly(file);
        }
        if (list_folder(folder) == Strings{inventory_file}) remove_tree_quietly(folder);
    }
}

void write_link_tree(const Store& store, const LinkTree& tree, const Path& folder, Inventory inventory,
                     LongCopy long_copy) {
    // Nobody else knows a new folder yet, so its links need no detour through a temporary name.
    const bool links_at_once = this_system.has_symbolic_links && !is_present(folder);
    Path last_parent;
    const LinkTree wanted = this_system.has_symbolic_links ? tree : file_by_file(tree);
    std::optional<Staging> staging;
    std::map<std::string, Path> staged;
    if (!this_system.has_symbolic_links)
        staged = stage_missing_files(store, wanted, folder, staging.emplace(store).folder(), long_copy);
    Strings obstacles;
    clear_way(wanted, inventory, folder, "", obstacles);
    set_aside(store, folder, obstacles);

    const Strings overwritten = inventory.overwritten_places();
    inventory.keep_only([&](const std::string& place) { return wanted.links.contains(place); });
    for (const auto& [place, source] : wanted.links) {
        throw_if_interrupted();
        const bool stays = !links_at_once && is_in_place(wanted, place, below(folder, place));
        if (links_at_once) {
            const Path link = below(folder, place);
            if (std::exchange(last_parent, link.parent_path()) != link.parent_path()) make_folders(last_parent);
            make_link(source, link);
        } else if (const auto ready = staged.find(place); ready != staged.end() && !stays) {
            make_folders(below(folder, place).parent_path());
            move_path(ready->second, below(folder, place));
        } else if (!stays) {
            place_entry(folder, place, [&, &from = source](const Path& to) {
                this_system.has_symbolic_links ? make_link(from, to) : hard_link_or_copy(from, to);
            });
        }
        // `doctor` has yet to tell of an overwritten one.
        if (!stays || !this_system.has_symbolic_links || !holds(overwritten, place)) inventory.note(place);
    }
    for (const auto& [place, text] : wanted.texts) {
        if (!is_in_place(wanted, place, below(folder, place)))
            place_entry(folder, place, [&, &content = text](const Path& to) {
                File::create(to, content.starts_with("#!")).write(content);
            });
        inventory.note(place);
    }
    inventory.save();
}

}  // namespace cudaenv
