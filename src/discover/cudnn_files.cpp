#include "discover/cudnn_files.hpp"

#include "platform/files.hpp"

namespace cudaenv {
namespace {

std::string place_of(const std::string& name) {
    if (name.ends_with(".h")) return "include/" + name;
    if (name.ends_with(".dll")) return "bin/" + name;
    return (name.ends_with(".lib") ? "lib/x64/" : "lib/") + name;
}

// The plain names that a package's install script would have added for this file.
Strings other_names(const std::string& name) {
    if (contains(name, ".so.")) {
        const std::string bare = std::string(before(name, ".so.")) + ".so";
        return {bare, bare + "." + std::string(before(after(name, ".so."), "."))};
    }
    const auto suffix = name.rfind("_v");
    const auto dot = name.rfind('.');
    if (suffix == std::string::npos || dot < suffix || !parse_number(name.substr(suffix + 2, dot - suffix - 2)))
        return {};
    return {name.substr(0, suffix) + name.substr(dot)};
}

Version version_in_header(const Path& header) {
    const std::string text = read_file(header).value_or("");
    const auto field = [&](const char* name) {
        return static_cast<std::uint32_t>(defined_number(text, name).value_or(0));
    };
    if (field("CUDNN_MAJOR") == 0) return {};
    return {field("CUDNN_MAJOR"), field("CUDNN_MINOR"), field("CUDNN_PATCHLEVEL")};
}

void read_versions(CudnnFiles& files) {
    for (const auto& [place, file] : files.places) {
        const Version named = Version::leading(place.starts_with("bin/") ? after(place, "bin/cudnn64_")
                                                                         : after(place, "lib/libcudnn.so."));
        if (named > files.library_version) {
            files.library_version = named;
            files.library = file;
        }
    }
    for (const char* place : {"include/cudnn_version.h", "include/cudnn.h"}) {
        const auto header = files.places.find(place);
        if (header != files.places.end() && files.header_version.empty())
            files.header_version = version_in_header(header->second);
    }
}

}  // namespace

bool is_cudnn_file(std::string_view name) {
    if (name.starts_with("libcudnn")) return contains(name, ".so") || name.ends_with(".a") || name.ends_with(".dylib");
    // cudnn_frontend is another project, which people install beside it.
    return name.starts_with("cudnn") && !name.starts_with("cudnn_frontend") &&
           (name.ends_with(".h") || name.ends_with(".dll") || name.ends_with(".lib"));
}

CudnnFiles find_cudnn_files(const Paths& folders) {
    CudnnFiles files;
    Strings names;
    for (const auto& folder : folders) {
        for (const auto& name : list_folder(folder)) {
            if (!is_cudnn_file(name) || !is_file(folder / name)) continue;
            files.places.emplace(place_of(name), real_path(folder / name));
            names.push_back(name);
        }
    }
    // Where two majors lie together, the newer takes the plain names.
    std::ranges::sort(names, std::greater());
    for (const auto& name : names) {
        for (const auto& other : other_names(name))
            files.places.emplace(place_of(other), files.places.at(place_of(name)));
    }
    read_versions(files);
    return files;
}

Paths cudnn_folders(const Cudnn& cudnn) {
    Paths folders;
    for (const auto& folder : cudnn.is_isolated() ? Strings{"include", "lib", "bin", "lib/x64"} : cudnn.folders) {
        folders.push_back(below(cudnn.root, folder));
    }
    return folders;
}

std::optional<std::uint64_t> defined_number(std::string_view header, std::string_view name) {
    for (auto at = header.find(name); at != std::string_view::npos; at = header.find(name, at + name.size())) {
        const auto lead = header.substr(0, at);
        const auto keyword_end = lead.find_last_not_of(" \t") + 1;
        if (keyword_end == at || !lead.substr(0, keyword_end).ends_with("define")) continue;
        const auto rest = header.substr(at + name.size(), 64);
        const auto start = rest.find_first_not_of(" \t(");
        if (start == 0 || start == std::string_view::npos) continue;
        const auto digits = rest.substr(start, rest.find_first_not_of("0123456789", start) - start);
        if (const auto number = parse_number(digits)) return number;
    }
    return std::nullopt;
}

}  // namespace cudaenv
