#pragma once

#include <map>

#include "binaries/binary.hpp"
#include "knowledge/libraries.hpp"
#include "platform/path.hpp"
#include "platform/variables.hpp"

namespace cudaenv {

// The files that glibc's ld.so.cache lists for each name, in its order. Empty for any other format.
std::map<std::string, Strings> parse_loader_cache(std::string_view bytes);

// identify_library(), with each answer remembered.
class LibraryNames {
public:
    explicit LibraryNames(const Knowledge& knowledge) : knowledge_(knowledge) {}

    const Knowledge& knowledge() const { return knowledge_; }
    const std::optional<LibraryName>& identify(const std::string& name);
    bool is_from(const std::string& name, LibraryName::Supplier supplier);
    // Whether a toolkit or cuDNN supplies it, so that the selection can.
    bool is_selectable(const std::string& name);

private:
    const Knowledge& knowledge_;
    std::map<std::string, std::optional<LibraryName>> answers_;
};

// A file in a process, and what brought it in.
struct Module {
    Path file;
    Binary binary;
    const Module* parent = nullptr;
};

// What a Windows process has done to its search for DLLs.
struct DllSearch {
    bool uses_path = true;
    Paths added;
};

// Looks for a library where the system's loader would, and in its order. It loads nothing.
class Loader {
public:
    explicit Loader(const Variables& variables);

    // Empty when there is none. A file for another architecture is passed over, and one that is no binary is not.
    Path find(const std::string& name, const Module& asking, const DllSearch& search);
    // The same, only in the folders that `asking` and its parents name relative to themselves.
    Path find_beside(const std::string& name, const Module& asking);

    // Null when it is no binary, or a damaged one.
    const Binary* binary(const Path& file);
    // Whether binary() has found that it starts as one, and cannot be read as one.
    bool is_damaged(const Path& file) const { return holds(damaged_, file); }

private:
    void read_configuration(const Path& file, Paths& seen);
    Paths linux_candidates(const std::string& name, const Module& asking) const;
    Paths windows_folders(const Module& asking, const DllSearch& search) const;
    Paths dlls_in(const Paths& folders, const std::string& name);
    Path first_loadable(const Paths& candidates, const Binary& asking);

    const Variables& variables_;
    Path root_;
    // Where Linux's loader looks last: its cache (or ld.so.conf, where there is none), then its default folders.
    std::map<std::string, Strings> cache_;
    Paths folders_;
    Paths damaged_;
    std::map<std::string, std::optional<Binary>> binaries_;
    std::map<std::string, Strings> listings_;
};

}  // namespace cudaenv
