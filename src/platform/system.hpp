#pragma once

#include <string>
#include <string_view>

namespace cudaenv {

// How an operating system names and lays out files. As a value, either one can be asked about on any machine.
struct System {
    const char* name;  // as registry/ and NVIDIA's platforms spell it
    const char* title;
    const char* program_suffix;
    const char* library_prefix;
    const char* library_infix;  // between a library's name and its number
    const char* library_suffix;
    const char* driver_library;
    const char* nvml_library;
    const char* loaded_folder;           // in a library's tree: what the loader needs
    const char* linked_folder;           // in a toolkit: what the linker needs
    const char* toolkit_loaded_folders;  // with spaces between them
    const char* library_path_variable;
    char list_separator;
    const char* cxx_compiler;
    const char* nvcc_compiler;  // the one that nvcc takes unless it is told another
    const char* compiler_source;
    const char* file_address;  // what stands before an absolute path
    const char* end_of_input;
    const char* unset_advice;  // cmd and PowerShell have no command in common for it
    bool has_symbolic_links;   // that every user may make
    bool has_unix_builds;      // LIBRARY_PATH, pkg-config, wrapper scripts and glibc

    bool operator==(const System& other) const { return std::string_view(name) == other.name; }
    std::string program_file(std::string_view program) const { return std::string(program) + program_suffix; }
    // Such as libcudart.so.12 or cudart64_12.dll.
    std::string library_file(const std::string& library, const std::string& number) const {
        return library_prefix + library + library_infix + number + library_suffix;
    }
};

inline constexpr System linux_system{.name = "linux",
                                     .title = "Linux",
                                     .program_suffix = "",
                                     .library_prefix = "lib",
                                     .library_infix = ".so.",
                                     .library_suffix = "",
                                     .driver_library = "libcuda.so.1",
                                     .nvml_library = "libnvidia-ml.so.1",
                                     .loaded_folder = "lib",
                                     .linked_folder = "lib64",
                                     .toolkit_loaded_folders = "lib64 extras/CUPTI/lib64",
                                     .library_path_variable = "LD_LIBRARY_PATH",
                                     .list_separator = ':',
                                     .cxx_compiler = "g++",
                                     .nvcc_compiler = "gcc",
                                     .compiler_source = "the system's g++",
                                     .file_address = "file://",
                                     .end_of_input = "Ctrl-D",
                                     .unset_advice = "unset",
                                     .has_symbolic_links = true,
                                     .has_unix_builds = true};

inline constexpr System windows_system{.name = "windows",
                                       .title = "Windows",
                                       .program_suffix = ".exe",
                                       .library_prefix = "",
                                       .library_infix = "64_",
                                       .library_suffix = ".dll",
                                       .driver_library = "nvcuda.dll",
                                       .nvml_library = "nvml.dll",
                                       .loaded_folder = "bin",
                                       .linked_folder = "lib",
                                       .toolkit_loaded_folders = "bin bin/x64 extras/CUPTI/lib64 extras/CUPTI/libx64",
                                       .library_path_variable = "PATH",
                                       .list_separator = ';',
                                       .cxx_compiler = "cl",
                                       .nvcc_compiler = "cl",
                                       .compiler_source = "Visual Studio's C++ Build Tools",
                                       .file_address = "file:///",
                                       .end_of_input = "Ctrl-Z and Enter",
                                       .unset_advice = "delete the variable",
                                       .has_symbolic_links = false,
                                       .has_unix_builds = false};

// Only for what the two systems do differently, and not for a name or a folder.
#ifdef _WIN32
inline constexpr bool on_windows = true;
#else
inline constexpr bool on_windows = false;
#endif

inline constexpr const System& this_system = on_windows ? windows_system : linux_system;
inline constexpr char list_separator = this_system.list_separator;
inline constexpr const char* library_path_variable = this_system.library_path_variable;

inline std::string program_file(std::string_view name) {
    return this_system.program_file(name);
}

// For a platform such as linux-sbsa; an empty one is this machine's.
inline const System& system_of(std::string_view platform) {
    if (platform.empty()) return this_system;
    return platform.starts_with(windows_system.name) ? windows_system : linux_system;
}

}  // namespace cudaenv
