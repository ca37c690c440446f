#include <bit>
#include <thread>

#include "platform/files.hpp"
#include "platform/win32.hpp"

namespace cudaenv {
namespace {

constexpr std::size_t largest_transfer = std::size_t{1} << 30;

HANDLE as_handle(std::intptr_t handle) {
    return std::bit_cast<HANDLE>(handle);
}

std::intptr_t open_handle(const Path& path, DWORD access, DWORD disposition, DWORD flags = FILE_ATTRIBUTE_NORMAL) {
    return std::bit_cast<std::intptr_t>(
        CreateFileW(for_system(path).c_str(), access, share_everything, nullptr, disposition, flags, nullptr));
}

OVERLAPPED at_offset(std::uint64_t offset) {
    OVERLAPPED position{};
    position.Offset = static_cast<DWORD>(offset);
    position.OffsetHigh = static_cast<DWORD>(offset >> 32U);
    return position;
}

[[noreturn]] void fail(std::string_view action, const Path& path) {
    throw file_error(action, path, last_error());
}

std::chrono::system_clock::time_point to_time(const FILETIME& time) {
    using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
    constexpr std::int64_t from_1601_to_1970 = 116'444'736'000'000'000;
    const auto ticks = static_cast<std::int64_t>(std::uint64_t{time.dwHighDateTime} << 32U | time.dwLowDateTime);
    return std::chrono::system_clock::time_point(Ticks(std::max(ticks, from_1601_to_1970) - from_1601_to_1970));
}

bool is_program_or_library(const Path& path) {
    return matches_any({"*.exe", "*.dll"}, lower(name_of(path)));
}

bool try_to_move(const Path& from, const Path& to) {
    return MoveFileExW(for_system(from).c_str(), for_system(to).c_str(),
                       MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) != 0;
}

// A running program cannot be replaced, but it can be renamed. clear_abandoned_temporaries() deletes it later.
bool replace_running(const Path& from, const Path& to) {
    const Path aside = temporary_beside(to);
    if (!try_to_move(to, aside)) return false;
    if (try_to_move(from, to)) return true;
    try_to_move(aside, to);
    return false;
}

}  // namespace

Path for_system(const Path& path) {
    constexpr std::size_t longest_plain = MAX_PATH - 12;  // folders must leave room for a short file name
    if (path.native().size() < longest_plain || !path.is_absolute() || path.native().starts_with(LR"(\\?\)"))
        return path;
    const std::wstring plain = path.lexically_normal().make_preferred().native();
    return plain.starts_with(LR"(\\)") ? LR"(\\?\UNC\)" + plain.substr(2) : LR"(\\?\)" + plain;
}

std::string system_message(std::error_code reason) {
    const std::string text = filled_text([&](wchar_t* buffer, DWORD size) {
        return FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr,
                              static_cast<DWORD>(reason.value()), 0, buffer, size, nullptr);
    });
    return fmt::format("{} (error {})", trim(text), reason.value());
}

std::optional<File> File::open_if_present(const Path& path) {
    // The flag lets a folder be opened too, so that it can be named for what it is.
    File file(path, open_handle(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS));
    if (file.handle_ == no_handle) {
        const DWORD reason = GetLastError();
        if (reason == ERROR_FILE_NOT_FOUND || reason == ERROR_PATH_NOT_FOUND || reason == ERROR_INVALID_NAME ||
            reason == ERROR_BAD_PATHNAME)
            return std::nullopt;
        fail("read", path);
    }
    BY_HANDLE_FILE_INFORMATION about{};
    HANDLE handle = as_handle(file.handle_);
    if (GetFileType(handle) != FILE_TYPE_DISK || GetFileInformationByHandle(handle, &about) == 0 ||
        (about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
        throw Error(fmt::format("{} is not a regular file", path));
    }
    return file;
}

File File::create(const Path& path, bool /*executable*/) {
    const auto opened = open_handle(path, GENERIC_WRITE, CREATE_NEW);
    if (opened == no_handle) fail("create", path);
    return {path, opened};
}

File File::open_to_append(const Path& path) {
    const auto opened = open_handle(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS);
    if (opened == no_handle) fail("write", path);
    return {path, opened};
}

void File::overwrite(const Path& path, std::string_view bytes) {
    const File file(path, open_handle(path, GENERIC_WRITE, OPEN_EXISTING));
    DWORD written = 0;
    if (file.handle_ == no_handle ||
        WriteFile(as_handle(file.handle_), bytes.data(), static_cast<DWORD>(bytes.size()), &written, nullptr) == 0)
        fail("write", path);
}

File::~File() {
    if (handle_ != no_handle) CloseHandle(as_handle(handle_));
}

std::uint64_t File::size() const {
    LARGE_INTEGER size{};
    if (GetFileSizeEx(as_handle(handle_), &size) == 0) fail("read", path_);
    return static_cast<std::uint64_t>(size.QuadPart);
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> buffer) const {
    if (offset >= size()) return 0;
    std::size_t filled = 0;
    while (filled < buffer.size()) {
        OVERLAPPED position = at_offset(offset + filled);
        const auto wanted = static_cast<DWORD>(std::min(buffer.size() - filled, largest_transfer));
        DWORD got = 0;
        if (ReadFile(as_handle(handle_), buffer.data() + filled, wanted, &got, &position) == 0 &&
            GetLastError() != ERROR_HANDLE_EOF)
            fail("read", path_);
        if (got == 0) break;
        filled += got;
    }
    return filled;
}

void File::write(std::string_view bytes) {
    while (!bytes.empty()) {
        OVERLAPPED end_of_file = at_offset(~std::uint64_t{0});
        const auto size = static_cast<DWORD>(std::min(bytes.size(), largest_transfer));
        DWORD written = 0;
        if (WriteFile(as_handle(handle_), bytes.data(), size, &written, &end_of_file) == 0) fail("write", path_);
        bytes.remove_prefix(written);
    }
}

void File::clear() {
    HANDLE handle = as_handle(handle_);
    if (SetFilePointerEx(handle, {}, nullptr, FILE_BEGIN) == 0 || SetEndOfFile(handle) == 0) fail("write", path_);
}

// Windows has no way to ask for it, and starts writing within a second by itself.
void File::start_flush() {}

void File::flush() {
    if (FlushFileBuffers(as_handle(handle_)) == 0) fail("write", path_);
}

bool File::try_lock() {
    // A lock here blocks reading too, so it is taken on a byte far past any content.
    OVERLAPPED far_byte = at_offset(std::uint64_t{1} << 62U);
    if (LockFileEx(as_handle(handle_), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &far_byte) != 0)
        return true;
    if (GetLastError() != ERROR_LOCK_VIOLATION) fail("lock", path_);
    return false;
}

bool is_executable(const Path& path) {
    return matches_any({"*.exe", "*.com", "*.bat", "*.cmd"}, lower(name_of(path))) && is_file(path);
}

Path real_path(const Path& path) {
    const Handle file = owned(as_handle(open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS)));
    if (!file) return path;
    const std::string final =
        filled_text([&](wchar_t* text, DWORD size) { return GetFinalPathNameByHandleW(file.get(), text, size, 0); });
    if (final.starts_with(R"(\\?\UNC\)")) return R"(\\)" + std::string(after(final, R"(UNC\)"));
    return final.starts_with(R"(\\?\)") ? Path(final.substr(4)) : path;
}

FileStamp stamp_of(const Path& path) {
    WIN32_FILE_ATTRIBUTE_DATA about{};
    if (GetFileAttributesExW(for_system(path).c_str(), GetFileExInfoStandard, &about) == 0) return {};
    const auto modified = to_time(about.ftLastWriteTime);
    const auto created = to_time(about.ftCreationTime);
    return {.size = std::uint64_t{about.nFileSizeHigh} << 32U | about.nFileSizeLow,
            .modified = modified,
            .changed = std::max(modified, created),
            .identity = static_cast<std::uint64_t>(created.time_since_epoch().count())};
}

void move_path(const Path& from, const Path& to) {
    using namespace std::chrono_literals;
    // Virus scanners and indexers hold a new file open for a moment. The pauses add up to ten seconds.
    for (auto pause = 5ms; !try_to_move(from, to); pause *= 2) {
        const std::error_code reason = last_error();
        const bool blocked = reason.value() == ERROR_ACCESS_DENIED || reason.value() == ERROR_SHARING_VIOLATION;
        if (blocked && is_program_or_library(to) && replace_running(from, to)) return;
        if (!blocked || is_folder(to) || pause > 6s) throw file_error("write", to, reason);
        std::this_thread::sleep_for(pause);
    }
}

void copy_regular_file(const Path& from, const Path& to) {
    if (CopyFileW(for_system(from).c_str(), for_system(to).c_str(), TRUE) == 0) fail("create", to);
}

void make_read_only(const Path& /*file*/) {}

// A new file takes its rights from its folder, as the old one did.
void copy_owner(const Path& /*from*/, const Path& /*to*/) {}

void flush_file(const Path& file) {
    const bool read_only = (GetFileAttributesW(for_system(file).c_str()) & FILE_ATTRIBUTE_READONLY) != 0;
    if (!read_only) File::open_to_append(file).flush();
}

// Renames are written through, and there is nothing else of a folder to flush.
void flush_folder(const Path& /*folder*/) {}

}  // namespace cudaenv
