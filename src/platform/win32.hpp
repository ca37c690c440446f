#pragma once

// For the _win32 sources alone.

#include <windows.h>

#include <boost/nowide/utf/convert.hpp>
#include <memory>
#include <string>
#include <system_error>

namespace cudaenv {

inline std::wstring widen(std::string_view text) {
    return boost::nowide::utf::convert_string<wchar_t>(text.data(), text.data() + text.size());
}

inline std::string narrow(std::wstring_view text) {
    return boost::nowide::utf::convert_string<char>(text.data(), text.data() + text.size());
}

// The most that a path or a variable can hold.
inline constexpr DWORD longest_text = 32768;

// For the functions that fill a buffer and return the length; empty when they fail.
template <class Fill>
std::string filled_text(Fill fill) {
    std::wstring buffer(longest_text, L'\0');
    const auto length = static_cast<std::size_t>(fill(buffer.data(), longest_text));
    return length < longest_text ? narrow(buffer.c_str()) : std::string();
}

inline std::error_code last_error() {
    return {static_cast<int>(GetLastError()), std::system_category()};
}

struct CloseWin32Handle {
    void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, CloseWin32Handle>;

// Empty when the call that gave the handle failed.
inline Handle owned(HANDLE handle) {
    return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

// As on Linux, having a file open must not keep others from reading, renaming or deleting it.
inline constexpr DWORD share_everything = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

}  // namespace cudaenv
