#include "platform/command_line.hpp"
#include "platform/win32.hpp"
// After windows.h.
#include <shellapi.h>

#include <atomic>
#include <boost/nowide/utf8_codecvt.hpp>

#include "platform/host.hpp"

namespace cudaenv {
namespace {

std::atomic<bool> interrupted = false;

BOOL WINAPI note_interrupt(DWORD event) {
    return (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT) && !interrupted.exchange(true) ? TRUE : FALSE;
}

Strings own_arguments() {
    int count = 0;
    const std::wstring line = widen(close_quoted_folders(narrow(GetCommandLineW())));
    const std::unique_ptr<wchar_t*, decltype(&LocalFree)> words(CommandLineToArgvW(line.c_str(), &count), LocalFree);
    Strings arguments;
    for (int at = 0; at < count; ++at) arguments.push_back(narrow(words.get()[at]));
    return arguments;
}

Variables own_variables() {
    const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                             FreeEnvironmentStringsW);
    Variables variables;
    for (const wchar_t* entry = block.get(); *entry != L'\0'; entry += wcslen(entry) + 1) {
        const std::string text = narrow(entry);
        // cmd keeps each drive's folder in a variable whose name starts with '='.
        const auto equals = text.find('=', 1);
        if (equals != std::string::npos) variables.set(text.substr(0, equals), text.substr(equals + 1));
    }
    return variables;
}

}  // namespace

void use_utf8_paths() {
    Path::imbue(std::locale(std::locale::classic(), new boost::nowide::utf8_codecvt<wchar_t>));
}

Surroundings start_process(int /*argc*/, char** /*argv*/) {
    use_utf8_paths();
    Surroundings surroundings{own_arguments(), own_variables()};
    surroundings.program =
        filled_text([](wchar_t* text, DWORD size) { return GetModuleFileNameW(nullptr, text, size); });
    surroundings.folder = filled_text([](wchar_t* text, DWORD size) { return GetCurrentDirectoryW(size, text); });
    return surroundings;
}

std::string process_scope() {
    return filled_text([](wchar_t* text, DWORD size) { return GetComputerNameW(text, &size); });
}

std::uint64_t usable_memory() {
    MEMORYSTATUSEX status{.dwLength = sizeof(MEMORYSTATUSEX)};
    GlobalMemoryStatusEx(&status);
    return status.ullTotalPhys;
}

void enter_folder(const Path& folder) {
    if (SetCurrentDirectoryW(folder.c_str()) == 0) throw file_error("enter", folder, last_error());
}

std::uint32_t own_process_number() {
    return GetCurrentProcessId();
}

bool is_running(std::uint32_t process) {
    const Handle handle(OpenProcess(SYNCHRONIZE, FALSE, process));
    return handle ? WaitForSingleObject(handle.get(), 0) == WAIT_TIMEOUT : GetLastError() != ERROR_INVALID_PARAMETER;
}

void catch_interrupts() {
    SetConsoleCtrlHandler(note_interrupt, TRUE);
}

bool was_interrupted() {
    return interrupted;
}

}  // namespace cudaenv
