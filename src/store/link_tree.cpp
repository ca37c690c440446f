#include "store/link_tree.hpp"

#include "platform/files.hpp"
#include "platform/host.hpp"

namespace cudaenv {
namespace {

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

void remove_strays(const LinkTree& tree, const Path& folder, const std::string& prefix) {
    clear_abandoned_temporaries(folder);
    for (const auto& name : list_folder(folder)) {
        const std::string place = prefix + name;
        const Path path = folder / name;
        const bool real_folder = is_folder(path) && !is_link(path);
        const bool wanted_folder = leads_to_entry(tree.links, place) || leads_to_entry(tree.texts, place);
        const bool wanted_entry = tree.links.contains(place) || tree.texts.contains(place);
        if (real_folder && wanted_folder) {
            remove_strays(tree, path, place + "/");
        } else if ((real_folder || !wanted_entry) && !is_temporary_name(name)) {
            remove_tree(path);
        }
    }
}

// A new symbolic link appears in one step, so it needs no temporary name that a kill could leave behind.
bool add_new_link(const Path& source, const Path& path) {
    try {
        if (on_windows || is_present(path)) return false;
        make_link(source, path);
        return true;
    } catch (const Error&) {
        return false;  // another process may have been quicker
    }
}

void place_link(const Path& source, const Path& path) {
    if (on_windows ? is_copy_of(source, path) : read_link(path) == source) return;
    make_folders(path.parent_path());
    if (add_new_link(source, path)) return;
    replace_with(
        path, [&](const Path& beside) { on_windows ? hard_link_or_copy(source, beside) : make_link(source, beside); });
}

void place_text(const std::string& text, const Path& path) {
    // A link here leads into the toolkit, which must never be written to.
    if (!is_link(path) && read_file(path) == text) return;
    make_folders(path.parent_path());
    replace_with(path, [&](const Path& beside) { File::create(beside).write(text); });
}

}  // namespace

void write_link_tree(const LinkTree& tree, const Path& folder) {
    const LinkTree wanted = on_windows ? file_by_file(tree) : tree;
    remove_strays(wanted, folder, "");
    for (const auto& [place, source] : wanted.links) {
        throw_if_interrupted();
        place_link(source, below(folder, place));
    }
    for (const auto& [place, text] : wanted.texts) place_text(text, below(folder, place));
}

}  // namespace cudaenv
