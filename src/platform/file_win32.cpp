#include <bit>

#include "platform/file.hpp"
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

}  // namespace cudaenv
