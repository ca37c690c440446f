// Prints "library PATH" for each shared library in this process.
#pragma once

#include <stdio.h>

#ifdef __linux__
#include <link.h>

static int print_library(dl_phdr_info* library, size_t, void*) {
    printf("library %s\n", library->dlpi_name);
    return 0;
}

static void print_loaded_libraries() {
    dl_iterate_phdr(print_library, NULL);
}
#else
#include <windows.h>
// psapi.h needs windows.h first.
#include <psapi.h>

static void print_loaded_libraries() {
    static HMODULE modules[1024];
    static wchar_t wide[32768];
    static char utf8[4 * 32768];
    DWORD bytes = 0;
    if (!K32EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &bytes)) return;
    for (size_t at = 0; at < bytes / sizeof(HMODULE) && at < 1024; ++at) {
        if (GetModuleFileNameW(modules[at], wide, 32768) == 0) continue;
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, utf8, sizeof utf8, NULL, NULL);
        printf("library %s\n", utf8);
    }
}
#endif
