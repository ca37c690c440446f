#include "platform/files.hpp"
#include "platform/library.hpp"
#include "platform/win32.hpp"

namespace cudaenv {

Library::Library(const Path& name) {
    // No dialog for a missing DLL or a crash: nobody would be there to close it.
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    handle_ = LoadLibraryExW(for_system(name).c_str(), nullptr, name.is_absolute() ? LOAD_WITH_ALTERED_SEARCH_PATH : 0);
    if (handle_ == nullptr) throw Error(fmt::format("{}: {}", name, system_message(last_error())));
}

void* Library::find(const char* symbol) const {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), symbol));
}

Path Library::file() const {
    return filled_text(
        [&](wchar_t* text, DWORD size) { return GetModuleFileNameW(static_cast<HMODULE>(handle_), text, size); });
}

}  // namespace cudaenv
