#include "companions/tree.hpp"

#include "download/download.hpp"
#include "platform/files.hpp"
#include "platform/progress.hpp"
#include "store/transaction.hpp"

namespace cudaenv {
namespace {

// A file that someone has written over says nothing of the build.
bool has_its_own_library(const Companion& build, const CompanionFiles& files) {
    if (files.library.empty()) return false;
    const Path place = real_path(files.library).lexically_relative(real_path(build.root));
    return !build.is_isolated() || Inventory::recorded_in(build.root).is_ours(place.generic_string());
}

// Each file with its places, the most exact name first: libcudnn.so.7.6.5, libcudnn.so.7, libcudnn.so.
std::map<Path, Strings> places_by_file(const CompanionBuild& build) {
    std::map<Path, Strings> files;
    for (const auto& [place, file] : build.files.places) files[file].push_back(place);
    for (auto& [file, places] : files) std::ranges::stable_sort(places, std::greater(), &std::string::size);
    if (!build.licence.empty()) files[build.licence].emplace_back("LICENSE");
    return files;
}

void copy_with_progress(const Path& from, const Path& to, const Reporter::Bar& progress) {
    File copy = File::create(to, is_executable(from));
    read_pieces(File::open(from), 0, [&](std::string_view piece) {
        throw_if_interrupted();
        copy.write(piece);
        progress(piece.size());
        return true;
    });
    copy.start_flush();
}

void add_other_name(const Path& file, const Path& name) {
    make_folders(name.parent_path());
    this_system.has_symbolic_links ? make_link(file.lexically_relative(name.parent_path()), name)
                                   : hard_link_or_copy(file, name);
}

// A wheel has the file libcudnn.so.8 where other forms have a link to libcudnn.so.8.9.7.
bool is_kept_under_soname(const Path& file) {
    const std::string name = name_of(file);
    const Version version = Version::leading(after(name, ".so."));
    const Path soname = file.parent_path() / fmt::format("{}.so.{}", before(name, ".so."), version[0]);
    return version.size() > 1 && is_file(soname) && !is_link(soname);
}

// Two packagings of one build may differ in size, so another size counts only against the one on record.
bool is_damaged(const Path& tree, const Path& fresh, const std::string& place, const Inventory& recorded) {
    const Path file = below(tree, place);
    const Path original = below(fresh, place);
    if (is_link(original)) {
        if (!is_file(file)) return !is_folder(file) && !is_kept_under_soname(file);
        // Another build's link may have been copied over this one.
        const bool leads_elsewhere = is_link(file) && read_link(file) != read_link(original);
        return recorded.lists(place) ? !recorded.is_ours(place) : leads_elsewhere;
    }
    if (!is_file(file)) return !is_kept_under_soname(file);
    if (recorded.lists(place) && !recorded.is_ours(place) && is_link(file)) return true;
    const bool is_other_packaging =
        is_link(file) || (recorded.is_ours(place) && stamp_of(file).size != stamp_of(original).size);
    return !is_other_packaging && !has_same_content(file, original);
}

}  // namespace

void record_identity(const Path& tree, const BuildIdentity& identity) {
    replace_file(tree / identity_file, fmt::format("{} {}\n", identity.checksum, identity.minor));
}

Kinship compare_builds(const Context& context, const Companion& registered, const CompanionBuild& build,
                       BuildIdentity& identity) {
    const CompanionKind kind = companion_kind(context.knowledge(), registered.name);
    const CompanionFiles files = find_companion_files(kind, folders_of(registered));
    const bool is_intact = has_its_own_library(registered, files);
    const std::string record = read_file(registered.root / identity_file).value_or("");
    BuildIdentity earlier{std::string(before(record, " ")), Version::leading(after(record, " "))};
    if (earlier.checksum.empty() && is_intact) earlier.checksum = checksum_of(files.library, "sha256");
    if (earlier.checksum.empty() || earlier.checksum == identity.checksum) return Kinship::same;
    if (registered.cuda.size() > 1) return Kinship::other_packaging;

    if (earlier.minor.empty() && is_intact) earlier.minor = minor_in_library(context, kind, files);
    if (identity.minor.empty()) identity.minor = minor_in_library(context, kind, build.files);
    // Where only the new one names its minor, two trees are safe. But one that lies in the system gives way.
    const bool is_told = !earlier.minor.empty() || registered.is_isolated();
    return is_told && identity.minor.starts_with(registered.cuda) && identity.minor != earlier.minor
               ? Kinship::other_minor
               : Kinship::other_packaging;
}

void arrange_tree(const CompanionBuild& build, const Path& tree, const Path& scratch) {
    const auto files = places_by_file(build);
    const auto is_ours = [own = real_path(scratch)](const Path& file) { return is_within(file, own); };
    std::uint64_t to_copy = 0;
    for (const auto& [file, places] : files) to_copy += is_ours(file) ? 0 : stamp_of(file).size;
    const auto progress = start_progress(build.entry.title(), to_copy);

    for (const auto& [file, places] : files) {
        const Path first = below(tree, places.front());
        make_folders(first.parent_path());
        if (is_ours(file)) {
            hard_link_or_copy(file, first);
        } else {
            copy_with_progress(file, first, progress);
        }
        make_read_only(first);  // or `cp` would write to it through a view's link
        for (std::size_t at = 1; at < places.size(); ++at)
            add_other_name(below(tree, places[at - 1]), below(tree, places[at]));
    }
    if (this_system.has_symbolic_links) make_link("lib", tree / "lib64");
    flush_tree(tree);
}

bool restore_files(const Store& store, const Path& fresh, const Path& tree, Kinship kinship) {
    const Inventory recorded = Inventory::recorded_in(tree);
    Inventory inventory = recorded;
    Strings places = places_in(fresh);
    // Files before links, and each link after its target, so that a link that has just been fixed is left alone.
    std::ranges::sort(places, std::greater(),
                      [&](const std::string& place) { return std::pair(!is_link(below(fresh, place)), place.size()); });
    bool restored = false;
    for (const auto& place : places) {
        const Path file = below(tree, place);
        if (kinship != Kinship::same && inventory.is_ours(place)) continue;
        if (place == ownership_file ? is_file(file) : !is_damaged(tree, fresh, place, recorded)) {
            if (is_present(file)) inventory.note(place);
            continue;
        }
        if (is_present(file) && !(is_link(file) && inventory.is_ours(place))) set_aside(store, tree, {place});
        make_folders(file.parent_path());
        move_path(below(fresh, place), file);
        flush_folder(file.parent_path());
        inventory.note(place);
        restored = true;
    }
    inventory.save();
    return restored;
}

}  // namespace cudaenv
