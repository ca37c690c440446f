// The stand-in for nvcc.exe. Its first argument can ask for something other than its version:
//   --line         print the command line as it arrived, without the program's name
//   --self         print its own path
//   --exit N       end with that status
//   --get NAME     print a variable
//   --load DLL     print what the DLL's answer() returns, or the loader's error
//   --wait FILE    keep adding to FILE; after Ctrl-C add "interrupted", and end with status 5
#include <stdio.h>
#include <windows.h>

static volatile BOOL interrupted;

static BOOL WINAPI note_interrupt(DWORD event) {
    interrupted = event == CTRL_C_EVENT;
    return TRUE;
}

static int print(const wchar_t* text) {
    static char bytes[1 << 17];
    WideCharToMultiByte(CP_UTF8, 0, text ? text : L"", -1, bytes, sizeof bytes, NULL, NULL);
    return puts(bytes) < 0;
}

static int load(const wchar_t* name) {
    const HMODULE library = LoadLibraryW(name);
    if (!library) return printf("error %lu\n", GetLastError()) < 0;
    return printf("%d\n", ((int (*)(void))GetProcAddress(library, "answer"))()) < 0;
}

static int wait_for_interrupt(const wchar_t* path) {
    SetConsoleCtrlHandler(note_interrupt, TRUE);
    for (int tick = 0; tick < 600; ++tick) {
        const BOOL stop = interrupted;
        FILE* file = _wfopen(path, L"a");
        fputs(stop ? "interrupted" : ".", file);
        fclose(file);
        if (stop) return 5;
        Sleep(50);
    }
    return 1;
}

int wmain(int count, wchar_t** words) {
    const wchar_t* task = count > 1 ? words[1] : L"";
    if (!wcscmp(task, L"--version")) return puts("Cuda compilation tools, release " SERIES ", V" VERSION) < 0;
    if (!wcscmp(task, L"--line")) return print(wcsstr(GetCommandLineW(), L"--line"));
    if (!wcscmp(task, L"--self")) return print(words[0]);
    if (!wcscmp(task, L"--exit")) return _wtoi(words[2]);
    if (!wcscmp(task, L"--get")) return print(_wgetenv(words[2]));
    if (!wcscmp(task, L"--load")) return load(words[2]);
    if (!wcscmp(task, L"--wait")) return wait_for_interrupt(words[2]);
    return puts(VERSION) < 0;
}
