#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <limits>

#include "platform/files.hpp"

namespace cudaenv {
namespace {

[[noreturn]] void fail(std::string_view action, const Path& path) {
    throw file_error(action, path, {errno, std::generic_category()});
}

int descriptor(std::intptr_t handle) {
    return static_cast<int>(handle);
}

struct stat status_of(std::intptr_t handle, const Path& path) {
    struct stat status {};
    if (fstat(descriptor(handle), &status) != 0) fail("read", path);
    return status;
}

std::chrono::system_clock::time_point to_time(const timespec& time) {
    return std::chrono::system_clock::time_point(std::chrono::seconds(time.tv_sec) +
                                                 std::chrono::nanoseconds(time.tv_nsec));
}

}  // namespace

std::string system_message(std::error_code reason) {
    return reason.message();
}

Path for_system(const Path& path) {
    return path;
}

std::optional<File> File::open_if_present(const Path& path) {
    const int opened = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (opened < 0 && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
    if (opened < 0) fail("read", path);
    File file(path, opened);
    if (!S_ISREG(status_of(opened, path).st_mode)) throw Error(fmt::format("{} is not a regular file", path));
    return file;
}

File File::create(const Path& path, bool executable) {
    const int opened = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0777 : 0666);
    if (opened < 0) fail("create", path);
    return {path, opened};
}

File File::open_to_append(const Path& path) {
    const int opened = ::open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (opened < 0) fail("write", path);
    return {path, opened};
}

void File::overwrite(const Path& path, std::string_view bytes) {
    const int opened = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (opened < 0) fail("write", path);
    File(path, opened).write(bytes);
}

File::~File() {
    if (handle_ != no_handle) close(descriptor(handle_));
}

std::uint64_t File::size() const {
    return static_cast<std::uint64_t>(status_of(handle_, path_).st_size);
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> buffer) const {
    if (offset > static_cast<std::uint64_t>(std::numeric_limits<off_t>::max() / 2)) return 0;
    std::size_t filled = 0;
    while (filled < buffer.size()) {
        const auto got = pread(descriptor(handle_), buffer.data() + filled, buffer.size() - filled,
                               static_cast<off_t>(offset + filled));
        if (got == 0) break;
        if (got < 0 && errno != EINTR) fail("read", path_);
        if (got > 0) filled += static_cast<std::size_t>(got);
    }
    return filled;
}

void File::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const auto written = ::write(descriptor(handle_), bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) fail("write", path_);
        if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    }
}

void File::clear() {
    if (ftruncate(descriptor(handle_), 0) != 0) fail("write", path_);
}

void File::start_flush() {
    sync_file_range(descriptor(handle_), 0, 0, SYNC_FILE_RANGE_WRITE);
}

void File::flush() {
    if (fsync(descriptor(handle_)) != 0 && errno != EINVAL) fail("write", path_);
}

bool File::try_lock() {
    if (flock(descriptor(handle_), LOCK_EX | LOCK_NB) == 0) return true;
    // Some cluster file systems are mounted without locks. Working unlocked there beats not working.
    locks_work_ = errno != ENOSYS && errno != ENOLCK && errno != EOPNOTSUPP;
    if (!locks_work_) return true;
    if (errno != EWOULDBLOCK && errno != EINTR) fail("lock", path_);
    return false;
}

bool is_executable(const Path& path) {
    return is_file(path) && access(path.c_str(), X_OK) == 0;
}

Path real_path(const Path& path) {
    std::array<char, PATH_MAX> resolved{};
    return realpath(path.c_str(), resolved.data()) == nullptr ? path : Path(resolved.data());
}

FileStamp stamp_of(const Path& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return {};
    return {static_cast<std::uint64_t>(status.st_size), to_time(status.st_mtim), to_time(status.st_ctim),
            status.st_ino};
}

void move_path(const Path& from, const Path& to) {
    if (std::rename(from.c_str(), to.c_str()) != 0) fail("write", to);
}

void copy_regular_file(const Path& from, const Path& to) {
    File copy = File::create(to, is_executable(from));
    read_pieces(File::open(from), 0, [&](std::string_view piece) {
        copy.write(piece);
        return true;
    });
    struct stat status {};
    if (stat(from.c_str(), &status) != 0) return;
    const std::array times{status.st_atim, status.st_mtim};
    utimensat(AT_FDCWD, to.c_str(), times.data(), 0);
}

void make_read_only(const Path& file) {
    struct stat status {};
    if (lstat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode)) chmod(file.c_str(), status.st_mode & 0555U);
}

void copy_owner(const Path& from, const Path& to) {
    struct stat status {};
    if (stat(from.c_str(), &status) != 0 || chown(to.c_str(), status.st_uid, status.st_gid) == 0) return;
    [[maybe_unused]] const int group_alone = chown(to.c_str(), static_cast<uid_t>(-1), status.st_gid);
}

void flush_file(const Path& file) {
    File::open(file).flush();
}

void flush_folder(const Path& folder) {
    const int opened = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (opened < 0) return;
    const int problem = fsync(opened) == 0 ? 0 : errno;
    close(opened);
    // Other failures come from file systems that cannot flush a folder.
    if (problem == ENOSPC || problem == EDQUOT || problem == EIO) {
        throw file_error("write", folder, {problem, std::generic_category()});
    }
}

}  // namespace cudaenv
