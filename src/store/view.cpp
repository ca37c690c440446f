#include "store/view.hpp"

#include "discover/layout.hpp"
#include "platform/files.hpp"
#include "store/staging.hpp"
#include "store/upgrade.hpp"
#include "util/records.hpp"

namespace cudaenv {
namespace {

// In a view: one record of its own name and its site.
constexpr const char* origin_file = ".cudaenv-origin";

std::string name_of_view(const Path& view) {
    return name_of(view.parent_path()) + "/" + name_of(view);
}

// Empty when there is none.
Strings origin_of(const Path& view) {
    const Records records = unpack_records(read_file(view / origin_file).value_or(""));
    return !records.empty() && records.front().size() >= 2 ? records.front() : Strings();
}

Path toolkit_of(const Path& view) {
    return std::string(trim(read_file(view / view_marker).value_or("")));
}

bool is_view(const Path& folder) {
    if (is_link(folder) || is_link(folder.parent_path()) || !is_file(folder / view_marker)) return false;
    const Strings origin = origin_of(folder);
    return origin.empty() || origin[0] == name_of_view(folder);
}

Inventory inventory_of_view(const Store& store, const Path& view) {
    const Path toolkit = toolkit_of(view);
    return toolkit.empty() || !origin_of(view).empty() ? Inventory::recorded_in(view)
                                                       : upgrade_view(store, view, toolkit);
}

}  // namespace

Path views_of(const Store& store, const Toolkit& toolkit) {
    return store.views() / (toolkit.from_site ? "site@" + toolkit.name : toolkit.name);
}

Paths views_in(const Store& store) {
    Paths views = is_link(store.views()) ? Paths() : find_paths(store.views(), "*/*");
    std::erase_if(views, std::not_fn(is_view));
    return views;
}

bool is_view_of(const Store& store, const Path& view, const Toolkit& toolkit) {
    return view.parent_path() == views_of(store, toolkit) &&
           (after(toolkit.platform, "-") == host_architecture() || toolkit_of(view) == toolkit.root);
}

std::optional<Path> site_of_view(const Path& view) {
    const Strings origin = origin_of(view);
    return origin.empty() ? std::nullopt : std::optional<Path>(origin[1]);
}

void write_view(const Store& store, LinkTree view, const Path& folder, const Path& site, LongCopy long_copy) {
    view.texts[origin_file] = pack_records({Strings{name_of_view(folder), site.string()}});
    if (is_folder(folder))
        return with_temporaries_in(
            store, folder, [&] { write_link_tree(store, view, folder, inventory_of_view(store, folder), long_copy); });
    const Staging staging(store);
    const Path staged = staging.folder() / "view";
    write_link_tree(store, view, staged, Inventory::recorded_in(staged), long_copy);
    make_folders(folder.parent_path());
    try {
        move_path(staged, folder);
    } catch (const Error&) {
        if (!is_folder(folder)) throw;
    }
}

Paths own_files_of_views(const Paths& views) {
    Paths files;
    for (const auto& view : views) {
        const Inventory inventory = Inventory::recorded_in(view);
        for (const auto& place : places_in(view)) {
            if (inventory.is_ours(place)) files.push_back(below(view, place));
        }
    }
    return files;
}

DiskUse use_with_views(const Path& tree, const Paths& views) {
    Paths files = own_files_of_views(views);
    files.push_back(tree);
    return disk_use(files);
}

void remove_views(const Store& store, const Paths& views) {
    std::map<Path, Paths> by_toolkit;
    for (const auto& view : views) by_toolkit[view.parent_path()].push_back(view);
    for (const auto& [folder, inside] : by_toolkit) {
        for (const auto& view : inside) set_aside(store, view, inventory_of_view(store, view).foreign_places());
        const Staging bin(store);
        const bool are_all = list_folder(folder).size() == inside.size();
        for (const auto& path : are_all ? Paths{folder} : inside) move_path(path, bin.folder() / path.filename());
    }
}

Paths overwritten_toolkit_files(const Store& store, const Toolkit& toolkit) {
    Paths files;
    for (const auto& view : find_paths(views_of(store, toolkit), "*")) {
        for (const auto& place : Inventory::recorded_in(view).overwritten_places()) {
            const Path file = real_path(below(view, place));
            if (is_within(file, real_path(toolkit.root))) add_once(files, file);
        }
    }
    return files;
}

void accept_toolkit_files(const Store& store, const Toolkit& toolkit) {
    for (const auto& view : find_paths(views_of(store, toolkit), "*")) {
        Inventory inventory = Inventory::recorded_in(view);
        for (const auto& place : inventory.overwritten_places()) {
            if (!is_link(below(view, place))) continue;
            inventory.note(place);
            inventory.save();
        }
    }
}

}  // namespace cudaenv
