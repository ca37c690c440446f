#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>
#include <system_error>

#include "platform/path.hpp"
#include "platform/temporaries.hpp"
#include "util/error.hpp"

namespace cudaenv {

// "cannot <action> <path>: <reason>", with the fix for the reasons that have one.
Error file_error(std::string_view action, const Path& path, std::error_code reason);

// In the user's language, as UTF-8.
std::string system_message(std::error_code reason);

// The spelling to hand to the system: on Windows a long path needs a prefix.
Path for_system(const Path& path);

// An open regular file.
class File {
public:
    // None when there is no such file. A FIFO or a device is refused without being waited on.
    static std::optional<File> open_if_present(const Path& path);
    static File open(const Path& path);
    // Fails if the name is taken, so it never writes through a link.
    static File create(const Path& path, bool executable = false);
    // Creates it if need be, and writes at its end.
    static File open_to_append(const Path& path);
    // Writes from the file's start, and does not shorten it.
    static void overwrite(const Path& path, std::string_view bytes);

    File(File&& other) noexcept
        : path_(std::move(other.path_)),
          handle_(std::exchange(other.handle_, no_handle)),
          locks_work_(other.locks_work_) {}
    File& operator=(File&& other) noexcept {
        std::swap(path_, other.path_);
        std::swap(handle_, other.handle_);
        locks_work_ = other.locks_work_;
        return *this;
    }
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();

    const Path& path() const { return path_; }
    std::uint64_t size() const;
    // Fills less than the buffer only at the end of the file.
    std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const;
    std::string read_at(std::uint64_t offset, std::size_t length) const;

    void write(std::string_view bytes);
    void clear();
    // Asks the disk to begin writing, so that a later flush has little left to do.
    void start_flush();
    void flush();

    // An operating-system lock: it ends with the file or the process, so it is never stale.
    // Where the file system has no locks it always succeeds, and locks_work() is then false.
    bool try_lock();
    bool locks_work() const { return locks_work_; }

private:
    static constexpr std::intptr_t no_handle = -1;
    File(Path path, std::intptr_t handle) : path_(std::move(path)), handle_(handle) {}

    Path path_;
    std::intptr_t handle_;
    bool locks_work_ = true;
};

// Questions. What cannot be looked at counts as absent.

bool is_file(const Path& path);
bool is_folder(const Path& path);
// A folder, and no link to one.
bool is_real_folder(const Path& path);
bool is_link(const Path& path);
// True for a broken link too.
bool is_present(const Path& path);
bool is_executable(const Path& path);
// With links resolved; unchanged when that fails.
Path real_path(const Path& path);
bool is_same_file(const Path& left, const Path& right);
// Whether a hard link leads to it too.
bool has_other_names(const Path& file);
// Sorted.
Strings list_folder(const Path& folder);
struct FolderEntry {
    std::string name;
    bool is_folder = false;  // and no link to one
};
// The first `most` that the system gives, sorted.
std::vector<FolderEntry> list_some(const Path& folder, std::size_t most);
// `pattern` is a relative path with forward slashes, in which any part may hold `*`.
Paths find_paths(const Path& folder, std::string_view pattern);
// `folder`, or one directly in it, if this user may not look into it. Otherwise empty.
Path first_unreadable(const Path& folder);
// Calls `visit` for everything but real folders, and does not follow links.
void walk_tree(const Path& folder, const std::function<void(const Path&)>& visit);
std::uint64_t tree_size(const Path& folder);
// What deleting some files gives back. A file with a hard link elsewhere stays on the disk.
struct DiskUse {
    std::uint64_t own = 0;
    std::uint64_t shared = 0;
};
// Of these files and folders together.
DiskUse disk_use(const Paths& paths);
std::uint64_t free_space(const Path& folder);

struct FileStamp {
    std::uint64_t size = 0;
    std::chrono::system_clock::time_point modified;
    std::chrono::system_clock::time_point changed;  // moves also when a copy keeps the old time
    std::uint64_t identity = 0;                     // stays when a file is written to or renamed

    std::string text() const;
};
// All zero when there is no such file.
FileStamp stamp_of(const Path& path);

// Whether copy_regular_file() or a hard link made `copy` from `original` as it is now.
bool is_copy_of(const Path& original, const Path& copy);

bool has_same_content(const Path& left, const Path& right);

// None when there is no such file; an error when it is longer than `limit`.
std::optional<std::string> read_file(const Path& path, std::size_t limit = std::size_t{64} << 20);
// Calls `visit` with each piece of the file until it returns false. Pieces share `overlap` bytes.
void read_pieces(const File& file, std::size_t overlap, const std::function<bool(std::string_view)>& visit);
// False when there is no such file. It may be of any size.
bool file_contains(const Path& path, std::string_view text);

// Changes. They throw an error that names the path.

void make_folders(const Path& folder);
// Replaces a file at `to`. Retries for a moment where a virus scanner can block it.
void move_path(const Path& from, const Path& to);
// Removes a link itself, never what it points to.
void remove_tree(const Path& path);
void remove_tree_quietly(const Path& path) noexcept;
void make_link(const Path& target, const Path& link);
Path read_link(const Path& link);
// Keeps the time and whether it can be run.
void copy_regular_file(const Path& from, const Path& to);
bool try_hard_link(const Path& from, const Path& to);
void hard_link_or_copy(const Path& from, const Path& to);
// Not on Windows, where such a file can be neither replaced nor deleted.
void make_read_only(const Path& file);
// As far as this user may.
void copy_owner(const Path& from, const Path& to);
void flush_file(const Path& file);
void flush_folder(const Path& folder);
// Puts everything below `folder` on the disk.
void flush_tree(const Path& folder);

enum class Durability { flushed, cached };
// Readers see the old content or the new. A link is written through; the owner and the permissions are kept.
// A flushed write also deletes what killed ones left in that folder. A cached one does not, since it must be quick.
void replace_file(const Path& path, std::string_view content, Durability durability = Durability::flushed);
// The same for a file of the user's. One with hard links is written in place, since a rename would cut them.
void replace_users_file(const Path& path, std::string_view content);
// `make` creates something at the path that it is given, which then takes the place of `path` in one step.
// That path lies in `workshop`, or by default beside `path`.
void replace_with(const Path& path, const std::function<void(const Path&)>& make, const Path& workshop = {});

}  // namespace cudaenv
