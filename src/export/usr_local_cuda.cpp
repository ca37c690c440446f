#include "export/formats.hpp"

#include "platform/files.hpp"
#include "platform/private_mounts.hpp"
#include "project/search.hpp"

namespace cudaenv {
namespace {

constexpr const char* usual_root = "/usr/local/cuda";
constexpr const char* displaced_root = "/usr/local/.cuda-of-this-machine";

// The toolkit itself lay at /usr/local/cuda, so the links of its view would now lead back to the view.
void redirect_links(const Path& from, const Path& view) {
    for (const auto& name : list_folder(from)) {
        const Path target = read_link(from / name);
        if (is_link(from / name)) {
            make_link(is_within(target, usual_root) ? displaced_root / target.lexically_relative(usual_root) : target,
                      view / name);
        } else if (is_folder(from / name)) {
            make_folders(view / name);
            redirect_links(from / name, view / name);
        } else {
            show_at(from / name, view / name);
        }
    }
}

// A mount on a link would hide its target, and an absent path cannot be made. So the folder above is made anew.
void replace_usual_root(const Path& root) {
    const Path parent = Path(usual_root).parent_path();
    const Path real = cover_folder(parent);
    for (const auto& name : list_folder(real)) {
        const Path place = parent / name == usual_root ? displaced_root : parent / name;
        // An enclosing run of this has left that name behind.
        if (is_present(place)) continue;
        is_link(real / name) ? make_link(read_link(real / name), place) : show_at(real / name, place);
    }
    make_link(root, usual_root);
    freeze_cover(parent);
}

std::string make_variables_to_try(const Context& context) {
    Strings names;
    if (const auto& folder = context.surroundings().folder) {
        for (const auto& line : find_hard_coded_cuda(*folder)) {
            if (!line.make_variable.empty()) add_once(names, line.make_variable);
        }
    }
    if (names.empty()) names = {"CUDA_HOME", "CUDA_PATH", "CUDA_DIR"};
    return "make " + join(names, "=\"$CUDA_HOME\" ") + "=\"$CUDA_HOME\"";
}

}  // namespace

void show_as_usr_local_cuda(const Context& context, const Activation& activation) {
    if (!activation.selection.toolkit) {
        throw Error(fmt::format("no CUDA is selected, so there is none to show at {}", usual_root),
                    {by_hand("name one, as in `cudaenv exec --as-usr-local-cuda 12.4 -- make`")});
    }
    const Path& root = activation.locations.root;
    const Path& toolkit = activation.selection.toolkit->root;
    if (is_same_file(root, usual_root)) return;
    try {
        if (is_within(root, usual_root)) throw Error(fmt::format("it lies inside that folder, at {}", root));
        enter_private_mounts();
        replace_usual_root(root);
        if (is_within(toolkit, usual_root)) {
            redirect_links(cover_folder(root), root);
            freeze_cover(root);
        }
    } catch (const Error& error) {
        throw Error(fmt::format("the selection cannot be shown at {}: {}", usual_root, error.what()),
                    {by_hand("set the Makefile's own variables, as in " + make_variables_to_try(context))},
                    {"this needs Linux's user namespaces, which some clusters and containers turn off",
                     "where it has none for that, replace the path in the Makefile with $(CUDA_HOME)"});
    }
}

}  // namespace cudaenv
