#include "cudnn/tree.hpp"

#include "platform/files.hpp"
#include "platform/progress.hpp"

namespace cudaenv {
namespace {

// Each file with its places, the most exact name first: libcudnn.so.7.6.5, libcudnn.so.7, libcudnn.so.
std::map<Path, Strings> places_by_file(const CudnnBuild& build) {
    std::map<Path, Strings> files;
    for (const auto& [place, file] : build.files.places) files[file].push_back(place);
    for (auto& [file, places] : files) std::ranges::stable_sort(places, std::greater(), &std::string::size);
    if (!build.licence.empty()) files[build.licence].emplace_back("LICENSE");
    return files;
}

void copy_with_progress(const Path& from, const Path& to, Progress& progress) {
    File copy = File::create(to, is_executable(from));
    read_pieces(File::open(from), 0, [&](std::string_view piece) {
        throw_if_interrupted();
        copy.write(piece);
        progress.advance(piece.size());
        return true;
    });
    copy.start_flush();
}

void add_other_name(const Path& file, const Path& name) {
    make_folders(name.parent_path());
    if (on_windows) {
        hard_link_or_copy(file, name);
    } else {
        make_link(file.lexically_relative(name.parent_path()), name);
    }
}

// Two packagings of one build may differ in size, so a shorter file counts only when it ends as the longer goes on.
bool is_cut_short(const Path& file, const Path& whole) {
    constexpr std::uint64_t sample = 65536;
    const std::uint64_t size = stamp_of(file).size;
    if (size >= stamp_of(whole).size) return false;
    const auto length = static_cast<std::size_t>(std::min(size, sample));
    return File::open(file).read_at(size - length, length) == File::open(whole).read_at(size - length, length);
}

// A wheel has the file libcudnn.so.8 where other forms have a link to libcudnn.so.8.9.7.
bool is_kept_under_soname(const Path& file) {
    const std::string name = name_of(file);
    const Version version = Version::leading(after(name, ".so."));
    const Path soname = file.parent_path() / fmt::format("{}.so.{}", before(name, ".so."), version[0]);
    return version.size() > 1 && is_file(soname) && !is_link(soname);
}

bool is_lost(const Path& file, const Path& fresh) {
    if (is_file(file)) return !is_link(file) && is_cut_short(file, fresh);
    return !is_folder(file) && !is_kept_under_soname(file);
}

}  // namespace

void arrange_tree(const CudnnBuild& build, const Path& tree, const Path& scratch) {
    const auto files = places_by_file(build);
    const auto is_ours = [own = real_path(scratch)](const Path& file) { return is_within(file, own); };
    std::uint64_t to_copy = 0;
    for (const auto& [file, places] : files) to_copy += is_ours(file) ? 0 : stamp_of(file).size;
    Progress progress(build.entry.title(), to_copy);

    for (const auto& [file, places] : files) {
        const Path first = below(tree, places.front());
        make_folders(first.parent_path());
        if (is_ours(file)) {
            hard_link_or_copy(file, first);
        } else {
            copy_with_progress(file, first, progress);
        }
        for (std::size_t at = 1; at < places.size(); ++at)
            add_other_name(below(tree, places[at - 1]), below(tree, places[at]));
    }
    if (!on_windows) make_link("lib", tree / "lib64");
    flush_tree(tree);
}

bool restore_lost_files(const Path& fresh, const Path& tree) {
    Paths places;
    walk_tree(fresh, [&](const Path& file) { places.push_back(file.lexically_relative(fresh)); });
    // Files before links, and each link after its target, so that a link that has just been mended is left alone.
    std::ranges::sort(places, std::greater(),
                      [&](const Path& place) { return std::pair(!is_link(fresh / place), place.size()); });
    bool restored = false;
    for (const auto& place : places) {
        if (!is_lost(tree / place, fresh / place)) continue;
        const Path folder = (tree / place).parent_path();
        make_folders(folder);
        move_path(fresh / place, tree / place);
        flush_folder(folder);
        restored = true;
    }
    return restored;
}

}  // namespace cudaenv
