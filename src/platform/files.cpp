#include "platform/files.hpp"

#include <array>
#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <charconv>
#include <map>

#include "platform/host.hpp"

namespace cudaenv {
namespace {

namespace fs = boost::filesystem;
using Outcome = boost::system::error_code;

void check(std::string_view action, const Path& path, const Outcome& outcome) {
    if (outcome) throw file_error(action, path, {outcome.value(), std::system_category()});
}

// real_path() fails on a link whose target does not exist yet.
Path final_target(Path path) {
    constexpr int most_links = 40;
    for (int followed = 0; followed < most_links && is_link(path); ++followed) {
        path = fs::absolute(read_link(path), path.parent_path());
    }
    return path;
}

}  // namespace

Error file_error(std::string_view action, const Path& path, std::error_code reason) {
    Fixes fixes;
    if (reason == std::errc::no_space_on_device) {
        fixes = {by_hand("free some space, or set CUDAENV_ROOT to a folder on another disk")};
    } else if (reason == std::errc::read_only_file_system) {
        fixes = {by_hand("set CUDAENV_ROOT to a folder that you can write to")};
    } else if (reason == std::errc::permission_denied) {
        fixes = {by_hand("check the permissions there; CUDAENV_ROOT moves the store to another folder")};
    }
    return Error(fmt::format("cannot {} {}: {}", action, path, system_message(reason)), fixes);
}

File File::open(const Path& path) {
    auto file = open_if_present(path);
    if (!file) throw Error(fmt::format("there is no file {}", path));
    return std::move(*file);
}

std::string File::read_at(std::uint64_t offset, std::size_t length) const {
    std::string bytes(length, '\0');
    bytes.resize(read_at(offset, std::span<char>(bytes)));
    return bytes;
}

bool is_file(const Path& path) {
    Outcome ignored;
    return fs::is_regular_file(for_system(path), ignored);
}

bool is_folder(const Path& path) {
    Outcome ignored;
    return fs::is_directory(for_system(path), ignored);
}

bool is_real_folder(const Path& path) {
    Outcome ignored;
    return fs::is_directory(fs::symlink_status(for_system(path), ignored));
}

bool is_link(const Path& path) {
    Outcome ignored;
    return fs::is_symlink(fs::symlink_status(for_system(path), ignored));
}

bool is_present(const Path& path) {
    Outcome ignored;
    return fs::exists(fs::symlink_status(for_system(path), ignored));
}

bool is_same_file(const Path& left, const Path& right) {
    Outcome ignored;
    return fs::equivalent(for_system(left), for_system(right), ignored);
}

Strings list_folder(const Path& folder) {
    Strings names;
    Outcome outcome;
    for (fs::directory_iterator at(for_system(folder), outcome); !outcome && at != fs::directory_iterator();
         at.increment(outcome)) {
        names.push_back(name_of(at->path()));
    }
    std::ranges::sort(names);
    return names;
}

std::vector<FolderEntry> list_some(const Path& folder, std::size_t most) {
    std::vector<FolderEntry> entries;
    Outcome outcome;
    for (fs::directory_iterator at(for_system(folder), outcome);
         !outcome && at != fs::directory_iterator() && entries.size() < most; at.increment(outcome)) {
        Outcome ignored;
        entries.push_back({name_of(at->path()), fs::is_directory(at->symlink_status(ignored))});
    }
    std::ranges::sort(entries, {}, &FolderEntry::name);
    return entries;
}

Path first_unreadable(const Path& folder) {
    Paths folders = find_paths(folder, "*");
    folders.insert(folders.begin(), folder);
    for (const auto& path : folders) {
        Outcome outcome;
        const fs::directory_iterator first(for_system(path / "."), outcome);
        if (outcome == boost::system::errc::permission_denied && !is_file(path)) return path;
    }
    return {};
}

Paths find_paths(const Path& folder, std::string_view pattern) {
    if (pattern.empty()) return is_present(folder) ? Paths{folder} : Paths{};
    const std::string part(before(pattern, "/"));
    if (!contains(part, "*")) return find_paths(folder / part, after(pattern, "/"));
    Paths found;
    for (const auto& name : list_folder(folder)) {
        if (on_windows ? matches_pattern(lower(part), lower(name)) : matches_pattern(part, name))
            append(found, find_paths(folder / name, after(pattern, "/")));
    }
    return found;
}

void walk_tree(const Path& folder, const std::function<void(const Path&)>& visit) {
    for (const auto& [name, may_be_folder] : list_some(folder, SIZE_MAX)) {
        if (may_be_folder && is_real_folder(folder / name)) {
            walk_tree(folder / name, visit);
        } else {
            visit(folder / name);
        }
    }
}

std::uint64_t tree_size(const Path& folder) {
    std::uint64_t total = 0;
    walk_tree(folder, [&](const Path& path) { total += is_link(path) ? 0 : stamp_of(path).size; });
    return total;
}

DiskUse disk_use(const Paths& paths) {
    DiskUse use;
    std::map<std::string, std::uintmax_t> names_met;
    const auto count = [&](const Path& file) {
        if (is_link(file)) return;
        const FileStamp stamp = stamp_of(file);
        Outcome outcome;
        const std::uintmax_t names = fs::hard_link_count(for_system(file), outcome);
        if (outcome || names < 2) {
            use.own += stamp.size;
            return;
        }
        const std::uintmax_t met = names_met[stamp.text()]++ % names;
        if (met == 0) use.shared += stamp.size;
        if (met + 1 < names) return;
        use.shared -= stamp.size;
        use.own += stamp.size;
    };
    for (const auto& path : paths) is_real_folder(path) ? walk_tree(path, count) : count(path);
    return use;
}

std::uint64_t free_space(const Path& folder) {
    Path existing = folder;
    while (!is_folder(existing) && existing.has_parent_path()) existing = existing.parent_path();
    Outcome outcome;
    const auto space = fs::space(existing, outcome);
    check("measure the free space in", existing, outcome);
    return space.available;
}

std::string FileStamp::text() const {
    const std::array<std::int64_t, 3> numbers{static_cast<std::int64_t>(size), modified.time_since_epoch().count(),
                                              changed.time_since_epoch().count()};
    std::array<char, 64> digits{};
    char* end = digits.data();
    for (const auto number : numbers) {
        end = std::to_chars(end, &digits.back(), number).ptr;
        *end++ = '-';
    }
    return {digits.data(), end - 1};
}

bool is_copy_of(const Path& original, const Path& copy) {
    const FileStamp theirs = stamp_of(original);
    const FileStamp ours = stamp_of(copy);
    // The copy's file system may round its time, as FAT does.
    using namespace std::chrono_literals;
    const bool is_rounded = ours.modified.time_since_epoch() % 10ms == 0ms;
    const bool same_time = std::chrono::abs(theirs.modified - ours.modified) <= (is_rounded ? 2s : 1us);
    return ours.changed != FileStamp().changed && theirs.size == ours.size && same_time;
}

bool has_same_content(const Path& left, const Path& right) {
    const File other = File::open(right);
    bool same = stamp_of(left).size == other.size();
    std::uint64_t offset = 0;
    read_pieces(File::open(left), 0, [&](std::string_view piece) {
        throw_if_interrupted();
        same = same && other.read_at(std::exchange(offset, offset + piece.size()), piece.size()) == piece;
        return same;
    });
    return same;
}

std::optional<std::string> read_file(const Path& path, std::size_t limit) {
    const auto file = File::open_if_present(path);
    if (!file) return std::nullopt;
    const std::uint64_t size = file->size();
    if (size > limit) throw Error(fmt::format("{} is too large: over {} KiB", path, limit / 1024));
    // Files under /proc claim to be empty.
    constexpr std::size_t page = 4096;
    return file->read_at(0, size == 0 ? page : static_cast<std::size_t>(size));
}

void read_pieces(const File& file, std::size_t overlap, const std::function<bool(std::string_view)>& visit) {
    std::string buffer(std::size_t{256} << 10, '\0');
    for (std::uint64_t offset = 0;; offset += buffer.size() - overlap) {
        const std::size_t length = file.read_at(offset, std::span<char>(buffer));
        if (!visit({buffer.data(), length}) || length < buffer.size()) return;
    }
}

bool file_contains(const Path& path, std::string_view text) {
    bool found = false;
    if (!is_file(path)) return false;
    read_pieces(File::open(path), text.size(), [&](std::string_view piece) {
        found = contains(piece, text);
        return !found;
    });
    return found;
}

void make_folders(const Path& folder) {
    if (is_folder(folder)) return;
    if (folder.has_parent_path() && folder.has_relative_path()) make_folders(folder.parent_path());
    Outcome outcome;
    fs::create_directory(for_system(folder), outcome);
    if (!is_folder(folder)) check("create the folder", folder, outcome);
}

void remove_tree(const Path& path) {
    if (is_real_folder(path)) {
        for (const auto& name : list_folder(path)) remove_tree(path / name);
    }
    Outcome outcome;
    fs::remove(for_system(path), outcome);
    if (is_present(path)) check("delete", path, outcome);
}

void remove_tree_quietly(const Path& path) noexcept {
    if (is_real_folder(path)) {
        for (const auto& name : list_folder(path)) remove_tree_quietly(path / name);
    }
    Outcome ignored;
    fs::remove(for_system(path), ignored);
}

void flush_tree(const Path& folder) {
    // Not syncfs(): on a shared machine that waits for everyone else's writes too.
    for (const auto& [name, has_entries] : list_some(folder, SIZE_MAX)) {
        const Path path = folder / name;
        if (!is_link(path)) has_entries ? flush_tree(path) : flush_file(path);
    }
    flush_folder(folder);
}

void make_link(const Path& target, const Path& link) {
    Outcome outcome;
    fs::create_symlink(target, link, outcome);
    check("create the link", link, outcome);
}

Path read_link(const Path& link) {
    Outcome ignored;
    return fs::read_symlink(for_system(link), ignored);
}

bool has_other_names(const Path& file) {
    Outcome outcome;
    return fs::hard_link_count(for_system(file), outcome) > 1 && !outcome;
}

bool try_hard_link(const Path& from, const Path& to) {
    Outcome outcome;
    fs::create_hard_link(for_system(from), for_system(to), outcome);
    return !outcome;
}

void hard_link_or_copy(const Path& from, const Path& to) {
    if (!try_hard_link(from, to)) copy_regular_file(from, to);
}

void replace_with(const Path& path, const std::function<void(const Path&)>& make, const Path& workshop) {
    const Path beside = temporary_beside(workshop.empty() ? path : workshop / path.filename());
    try {
        make(beside);
        move_path(beside, path);
    } catch (...) {
        remove_tree_quietly(beside);
        throw;
    }
}

void replace_file(const Path& path, std::string_view content, Durability durability) {
    const Path target = final_target(path);
    if (durability == Durability::flushed) clear_abandoned_temporaries(target.parent_path());
    replace_with(target, [&](const Path& beside) {
        File file = File::create(beside);
        Outcome ignored;
        if (is_file(target)) {
            copy_owner(target, beside);
            fs::permissions(for_system(beside), fs::status(for_system(target), ignored).permissions(), ignored);
        }
        file.write(content);
        if (durability == Durability::flushed) file.flush();
    });
    if (durability == Durability::flushed) flush_folder(target.parent_path());
}

void replace_users_file(const Path& path, std::string_view content) {
    if (!is_file(path) || !has_other_names(path)) return replace_file(path, content);
    File::overwrite(path, content);
    Outcome outcome;
    fs::resize_file(for_system(path), content.size(), outcome);
    check("write", path, outcome);
    flush_file(path);
}

}  // namespace cudaenv
