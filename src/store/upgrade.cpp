#include "store/upgrade.hpp"

#include "discover/companion_files.hpp"
#include "discover/recognise.hpp"
#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "store/link_tree.hpp"
#include "store/transaction.hpp"

namespace cudaenv {

void upgrade_entry(Toolkit& toolkit) {
    static const Knowledge built_in;
    const auto layout = toolkit.platform == host_platform() ? read_layout(toolkit.root, built_in) : std::nullopt;
    toolkit.headers = layout ? has_headers(*layout) : toolkit.compiler;
    toolkit.math_libraries = layout && missing_math_libraries(*layout, built_in).empty();
}

void upgrade_trees(const Store& store) {
    for (const auto& tree : unpacked_trees(store)) {
        if (is_file(tree / inventory_file)) continue;
        // These two were written last, so a file that has changed since is the user's.
        const auto end = std::max(stamp_of(tree / ownership_file).changed, stamp_of(tree / "version.json").changed);
        try {
            clear_abandoned_temporaries(tree);
            Inventory::of(tree, [&](const std::string& place) {
                return is_link(below(tree, place)) ||
                       stamp_of(below(tree, place)).changed <= end + std::chrono::seconds(1);
            }).save();
        } catch (const Error& error) {
            throw_if_interrupted();
            warn(error.problem());
        }
    }
}

Inventory upgrade_view(const Store& store, const Path& view, const Path& toolkit) {
    std::map<std::uint64_t, Path> files;
    walk_tree(view, [&](const Path& file) {
        if (!is_link(file)) files.emplace(stamp_of(file).identity, file);
    });
    Paths copies = find_paths(store.copies(), "*/*");
    std::erase_if(copies, [&](const Path& copy) {
        const auto same = files.find(stamp_of(copy).identity);
        return same == files.end() || is_link(copy) || !is_same_file(same->second, copy);
    });
    note_copies(copies);

    return Inventory::of(view, [&](const std::string& place) {
        const Path path = below(view, place);
        if (place == view_marker || place == "bin/nvcc.profile") return true;
        if (!this_system.has_symbolic_links) {
            return cudnn_kind().owns(name_of(path)) || is_file(below(toolkit, place)) ||
                   is_file(below(toolkit / "Library", place));
        }
        const Path target = read_link(path);
        return is_link(path) && (matches_any({"lib", "targets/*", "host-compiler/*"}, place) ||
                                 is_within(target, toolkit) || is_within(target, store.root));
    });
}

}  // namespace cudaenv
