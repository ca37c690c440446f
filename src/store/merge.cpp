#include "store/merge.hpp"

#include "platform/files.hpp"

namespace cudaenv {
namespace {

void merge_below(const Path& from, const Path& into, const Path& root, Paths& links) {
    make_folders(into);
    for (const auto& name : list_folder(from)) {
        const Path source = from / name;
        const Path target = into / name;
        if (is_folder(source) && !is_link(source)) {
            if (is_link(target) && (!is_folder(target) || !is_within(real_path(target), root))) remove_tree(target);
            merge_below(source, target, root, links);
        } else if (!is_present(target)) {
            if (is_link(source)) links.push_back(target);
            move_path(source, target);
        }
    }
}

}  // namespace

void merge_tree(const Path& from, const Path& into) {
    make_folders(into);
    const Path root = real_path(into);
    Paths links;
    merge_below(from, root, root, links);
    // A link that stayed inside its archive can lead out once the archive's top folder is gone.
    for (const auto& link : links) {
        const Path target = real_path(link.parent_path()) / read_link(link);
        if (!is_within(real_path(target), root)) remove_tree(link);
    }
}

}  // namespace cudaenv
