#include "inspect/loader.hpp"

#include "binaries/binary.hpp"
#include "discover/search.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

std::string with_origin(const std::string& text, const Module& module) {
    const std::string origin = module.file.parent_path().string();
    return replace_all(replace_all(text, "${ORIGIN}", "$ORIGIN"), "$ORIGIN", origin);
}

enum class Entries { all, relative_to_origin };

Paths files_along(const std::string& search_path, const Module& module, const std::string& name, Entries wanted) {
    Paths files;
    if (search_path.empty()) return files;
    for (const auto& entry : split(search_path, ':')) {
        if (wanted == Entries::all || contains(entry, "ORIGIN"))
            files.push_back(Path(with_origin(entry, module)) / name);
    }
    return files;
}

// RPATH is inherited from each file up the chain, but a file that has a RUNPATH neither uses nor gives one.
Paths files_on_own_path(const std::string& name, const Module& asking, Entries wanted) {
    if (asking.binary.runpath) return files_along(*asking.binary.runpath, asking, name, wanted);
    Paths files;
    for (const Module* module = &asking; module != nullptr; module = module->parent) {
        if (!module->binary.runpath) append(files, files_along(module->binary.rpath, *module, name, wanted));
    }
    return files;
}

// Windows looks beside the file that was opened, not beside each DLL that this brings in.
Path opened_folder(const Module& asking) {
    return asking.parent != nullptr ? opened_folder(*asking.parent) : asking.file.parent_path();
}

}  // namespace

std::map<std::string, Strings> parse_loader_cache(std::string_view bytes) {
    constexpr std::size_t header_size = 48;
    constexpr std::size_t entry_size = 24;
    // Before glibc 2.32 a table in an older format comes first.
    const std::string_view table = bytes.substr(std::min(bytes.find("glibc-ld.so.cache1.1"), bytes.size()));
    if (table.size() < header_size) return {};
    const auto text_at = [&](std::size_t field) {
        const std::string_view rest =
            table.substr(std::min<std::size_t>(number_at(table, field, 4), table.size()), 4096);
        return std::string(rest.substr(0, rest.find('\0')));
    };
    const auto count = std::min<std::size_t>(number_at(table, 20, 4), (table.size() - header_size) / entry_size);
    std::map<std::string, Strings> files;
    for (std::size_t index = 0; index < count; ++index) {
        const std::size_t entry = header_size + index * entry_size;
        const bool for_any_processor = number_at(table, entry + 16, 8) == 0;
        if (for_any_processor) files[text_at(entry + 4)].push_back(text_at(entry + 8));
    }
    return files;
}

const std::optional<LibraryName>& LibraryNames::identify(const std::string& name) {
    const auto [entry, is_new] = answers_.try_emplace(name);
    if (is_new) entry->second = identify_library(knowledge_, name);
    return entry->second;
}

bool LibraryNames::is_from(const std::string& name, LibraryName::Supplier supplier) {
    return identify(name) && identify(name)->supplier == supplier;
}

bool LibraryNames::is_selectable(const std::string& name) {
    return identify(name) && !is_from(name, LibraryName::Supplier::driver);
}

Loader::Loader(const Variables& variables)
    : variables_(variables),
      root_(system_root(variables)),
      cache_(parse_loader_cache(read_file(root_ / "etc/ld.so.cache").value_or(""))) {
    Paths seen;
    if (cache_.empty()) read_configuration(root_ / "etc/ld.so.conf", seen);
    for (const char* pattern : {"lib/*-linux-gnu*", "usr/lib/*-linux-gnu*", "lib64", "usr/lib64", "lib", "usr/lib"})
        append(folders_, find_paths(root_, pattern));
}

void Loader::read_configuration(const Path& file, Paths& seen) {
    if (!is_file(file) || holds(seen, real_path(file))) return;
    seen.push_back(real_path(file));
    for (const auto& whole_line : split_lines(read_file(file).value_or(""))) {
        const std::string line(trim(before(whole_line, "#")));
        if (line.starts_with('/')) folders_.push_back(root_ / Path(line).relative_path());
        if (!line.starts_with("include")) continue;
        const std::string_view pattern = trim(after(line, "include"));
        for (const auto& included :
             pattern.starts_with('/') ? find_paths(root_, pattern.substr(1)) : find_paths(file.parent_path(), pattern))
            read_configuration(included, seen);
    }
}

const Binary* Loader::binary(const Path& file) {
    const auto [entry, is_new] = binaries_.try_emplace(file.string());
    std::optional<Binary>& binary = entry->second;
    try {
        if (is_new) binary = read_binary(file);
    } catch (const Error&) {
        damaged_.push_back(file);
    }
    return binary ? &*binary : nullptr;
}

Path Loader::find(const std::string& name, const Module& asking, const DllSearch& search) {
    return first_loadable(
        asking.binary.windows ? dlls_in(windows_folders(asking, search), name) : linux_candidates(name, asking),
        asking.binary);
}

Path Loader::find_beside(const std::string& name, const Module& asking) {
    if (asking.binary.windows) return first_loadable(dlls_in({opened_folder(asking)}, name), asking.binary);
    return first_loadable(files_on_own_path(name, asking, Entries::relative_to_origin), asking.binary);
}

Paths Loader::linux_candidates(const std::string& name, const Module& asking) const {
    if (contains(name, "/")) return {with_origin(name, asking)};
    Paths files;
    // An empty entry stands for the working folder.
    if (!variables_.get("LD_LIBRARY_PATH").empty()) {
        for (const auto& entry : variables_.entries("LD_LIBRARY_PATH")) files.push_back(Path(entry) / name);
    }
    const Paths own = files_on_own_path(name, asking, Entries::all);
    files.insert(asking.binary.runpath ? files.end() : files.begin(), own.begin(), own.end());
    if (const auto cached = cache_.find(name); cached != cache_.end()) {
        for (const auto& file : cached->second) files.push_back(root_ / Path(file).relative_path());
    }
    for (const auto& folder : folders_) files.push_back(folder / name);
    return files;
}

Paths Loader::windows_folders(const Module& asking, const DllSearch& search) const {
    const Path windows = root_ / "Windows";
    Paths folders{opened_folder(asking)};
    append(folders, search.added);
    folders.push_back(windows / (asking.binary.wide ? "System32" : "SysWOW64"));
    if (!search.uses_path) return folders;
    folders.push_back(windows);
    append(folders, variables_.folders("PATH"));
    return folders;
}

// A DLL's name ignores letter case, even on a disk that does not.
Paths Loader::dlls_in(const Paths& folders, const std::string& name) {
    Paths files;
    for (const auto& folder : folders) {
        if (on_windows) {
            files.push_back(folder / name);
            continue;
        }
        const auto [listing, is_new] = listings_.try_emplace(folder.string());
        if (is_new) listing->second = list_folder(folder);
        for (const auto& entry : listing->second) {
            if (same_ignoring_case(entry, name)) files.push_back(folder / entry);
        }
    }
    return files;
}

Path Loader::first_loadable(const Paths& candidates, const Binary& asking) {
    for (const auto& file : candidates) {
        if (!is_file(file)) continue;
        const Binary* found = binary(file);
        if (found == nullptr || asking.can_load(*found)) return file;
    }
    return {};
}

}  // namespace cudaenv
