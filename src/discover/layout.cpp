#include "discover/layout.hpp"

#include <set>
#include "knowledge/libraries.hpp"
#include "platform/files.hpp"
#include "platform/host.hpp"
#include "python/environment.hpp"

namespace cudaenv {
namespace {

constexpr bool shared = true;
constexpr bool own = false;

void add_folders(SourceFolders& folders, const Path& base, const Strings& patterns, bool is_shared) {
    for (const auto& pattern : patterns) {
        for (const auto& path : find_paths(base, pattern)) {
            const auto same = [&](const SourceFolder& known) { return is_same_file(known.path, path); };
            if (is_folder(path) && std::ranges::none_of(folders, same)) folders.push_back({path, is_shared});
        }
    }
}

void add_part(Layout& layout, const std::string& place, const Path& path) {
    if (is_present(path)) layout.parts.emplace(place, path);
}

// A cross-compiling toolkit has several targets; ours is the one that counts.
std::string target_folder(const Path& root) {
    const std::string ours = "targets/" + host_target();
    return is_folder(below(root, ours)) ? ours : "targets/*";
}

Path first_match(const SourceFolders& folders, const Strings& patterns) {
    for (const auto& folder : folders) {
        Strings names = list_folder(folder.path);
        // The last has the fullest version: libcudart.so.12.4.127 follows libcudart.so.12.
        std::ranges::reverse(names);
        for (const auto& name : names) {
            if (matches_any(patterns, lower(name)) && is_file(folder.path / name)) return folder.path / name;
        }
    }
    return {};
}

Layout conda_layout(const Path& root) {
    Layout layout{"conda", root};
    const Path base = is_folder(root / "Library") ? root / "Library" : root;
    add_folders(layout.tools, base, {"bin"}, shared);
    add_folders(layout.headers, base, {target_folder(base) + "/include", "include/targets/x64"}, own);
    add_folders(layout.headers, base, {"include"}, shared);
    add_folders(layout.libraries, base, {target_folder(base) + "/lib"}, own);
    if (base != root) add_folders(layout.libraries, base, {"bin/x64", "bin", "lib/x64"}, shared);
    add_folders(layout.libraries, base, {"lib", "lib64"}, shared);
    add_part(layout, "nvvm", base / "nvvm");
    if (layout.parts.empty()) {
        // XLA and Numba look for libdevice under the root, and the old cudatoolkit package has it among the libraries.
        for (const auto& file : find_paths(base, base == root ? "lib/libdevice*.bc" : "bin/libdevice*.bc")) {
            add_part(layout, "nvvm/libdevice/" + name_of(file), file);
        }
        for (const auto& file : find_paths(base, "lib/libnvvm.so*"))
            add_part(layout, "nvvm/lib64/" + name_of(file), file);
    }
    return layout;
}

Layout debian_layout(const Path& root) {
    Layout layout{"debian", root};
    const Path hidden = below(root, "lib/nvidia-cuda-toolkit");
    const std::string triplet = host_architecture() + "-linux-gnu";
    add_folders(layout.tools, root, {"lib/nvidia-cuda-toolkit/bin", "bin"}, shared);
    add_folders(layout.headers, root, {"include", "include/" + triplet}, shared);
    add_folders(layout.libraries, root, {"lib/" + triplet}, shared);
    add_part(layout, "nvvm/libdevice", hidden / "libdevice");
    add_part(layout, "nvvm/bin/cicc", below(hidden, "bin/cicc"));
    if (is_file(below(hidden, "bin/gcc"))) layout.compiler_wrappers = hidden / "bin";
    return layout;
}

// Up to CUDA 12 each wheel has a folder of its own under nvidia/; from 13 they share nvidia/cu13.
Layout wheel_layout(const Path& root, const Knowledge& knowledge) {
    Layout layout{"wheel", root};
    Paths components{root};
    for (const auto& name : list_folder(root)) {
        if (name.starts_with("cuda_") || is_cuda_library(knowledge, name)) components.push_back(root / name);
    }
    for (const auto& component : components) {
        add_folders(layout.tools, component, {"bin"}, shared);
        add_folders(layout.headers, component, {"include"}, own);
        add_folders(layout.libraries, component, {"lib", "lib/x64", "bin/x86_64", "bin"}, shared);
        add_part(layout, "nvvm", component / "nvvm");
    }
    const Path packages = name_of(root) == "nvidia" ? root : root.parent_path();
    for (const char* part : {"include", "lib", "bin"})
        append(layout.companion_folders, find_paths(packages / "cudnn", part));
    return layout;
}

Layout nvidia_layout(const Path& root, const Knowledge& knowledge) {
    Layout layout{"nvidia", root};
    const std::string target = target_folder(root);
    add_folders(layout.tools, root, {"bin"}, own);
    add_folders(layout.headers, root, {"include", target + "/include"}, own);
    if (is_folder(below(root, "lib/x64")) || !find_paths(root, "bin/*.dll").empty() ||
        is_folder(below(root, "bin/x64"))) {
        add_folders(layout.libraries, root, {"bin/x64", "bin", "lib/x64"}, own);
    } else {
        add_folders(layout.libraries, root, {"lib64", target + "/lib"}, own);
        if (layout.libraries.empty()) add_folders(layout.libraries, root, {"lib"}, own);
    }

    const Path foreign_tool = first_match(layout.tools, knowledge.texts("layouts", "foreign", "tools"));
    const Path foreign_library = first_match(layout.libraries, knowledge.texts("layouts", "foreign", "libraries"));
    for (auto& folder : layout.tools) folder.shared = !foreign_tool.empty();
    for (auto& folder : layout.libraries) folder.shared = !foreign_library.empty();
    if (is_file(below(root, "bin/gcc"))) layout.compiler_wrappers = root / "bin";
    const bool usual_libraries = is_folder(root / "lib64") || !this_system.has_unix_builds;
    layout.self_contained = foreign_tool.empty() && foreign_library.empty() && usual_libraries;

    for (const char* part : {"nvvm", "extras", "compute-sanitizer", "src", "version.json", "version.txt"}) {
        add_part(layout, part, root / part);
    }
    return layout;
}

// The HPC SDK keeps cuBLAS and the other math libraries beside the toolkit.
void add_math_libraries(Layout& layout) {
    const Path math = layout.root.parent_path().parent_path() / "math_libs" / layout.root.filename();
    if (name_of(layout.root.parent_path()) != "cuda" || !is_folder(math)) return;
    layout.kind = "hpc-sdk";
    layout.self_contained = false;
    add_folders(layout.headers, math, {"include"}, own);
    add_folders(layout.libraries, math, {"lib64"}, own);
}

bool is_wheel_root(const Path& root) {
    const Path packages = matches_pattern("cu*", name_of(root)) ? root.parent_path() : root;
    if (name_of(packages) != "nvidia" || (packages != root && !parse_number(name_of(root).substr(2)))) return false;
    return !find_paths(packages.parent_path(), "nvidia_*.dist-info").empty() ||
           name_of(packages.parent_path()).ends_with("-packages");
}

Layout layout_by_kind(const Path& root, const Knowledge& knowledge) {
    if (is_folder(root / "conda-meta")) return conda_layout(root);
    if (is_wheel_root(root)) return wheel_layout(root, knowledge);
    if (is_folder(below(root, "lib/nvidia-cuda-toolkit")) ||
        !find_paths(root, "lib/*-linux-gnu/libcudart.so*").empty()) {
        return debian_layout(root);
    }
    Layout layout = nvidia_layout(root, knowledge);
    add_math_libraries(layout);
    return layout;
}

// From bin/nvcc, lib64, targets/x86_64-linux/lib or Debian's hollow /usr/lib/cuda, up to the root.
Path enclosing_root(Path path) {
    if (is_file(path)) path = path.parent_path();
    if (name_of(path) == "x64") path = path.parent_path();
    if (holds(Strings{"bin", "lib", "lib64", "include"}, name_of(path))) path = path.parent_path();
    Path parent = path.parent_path();
    if (name_of(parent) == "targets") return parent.parent_path();
    if (name_of(parent) == "lib" && holds(Strings{"cuda", "nvidia-cuda-toolkit"}, name_of(path)) &&
        is_folder(parent / "nvidia-cuda-toolkit")) {
        return parent.parent_path();
    }
    if (name_of(parent) == "nvidia" && name_of(path).starts_with("cuda_")) return parent;
    return name_of(path) == "Library" && is_folder(parent / "conda-meta") ? parent : path;
}

}  // namespace

std::string host_target() {
    const bool arm_server = host_architecture() == "aarch64" && !is_file("/etc/nv_tegra_release");
    return (arm_server ? "sbsa" : host_architecture()) + "-linux";
}

Paths Layout::folders() const {
    Paths all;
    for (const auto* group : {&tools, &headers, &libraries}) {
        for (const auto& folder : *group) add_once(all, folder.path);
    }
    return all;
}

std::optional<Layout> read_layout(const Path& root, const Knowledge& knowledge) {
    if (!is_folder(root) || is_file(root / view_marker)) return std::nullopt;
    Layout layout = layout_by_kind(root, knowledge);
    layout.nvcc = first_match(layout.tools, {"nvcc", "nvcc.exe"});
    layout.cudart = first_match(layout.libraries, {"libcudart.so*", "cudart64_*.dll"});
    if (layout.nvcc.empty() && layout.cudart.empty()) return std::nullopt;
    // A lone wrapper script named nvcc, as in /usr/local/bin, is no toolkit.
    const bool has_company = !layout.cudart.empty() || layout.parts.contains("nvvm") || layout.kind != "nvidia" ||
                             layout.parts.contains("version.txt") || layout.parts.contains("version.json") ||
                             !first_match(layout.headers, {"cuda.h", "cuda_runtime_api.h"}).empty();
    if (!has_company) return std::nullopt;
    append(layout.companion_folders, layout.folders());
    return layout;
}

std::vector<Layout> layouts_at(const Path& path, const Knowledge& knowledge) {
    const Path folder = enclosing_root(real_path(path));
    Paths roots{folder, folder / "usr"};
    Paths packages = all_site_packages(folder);
    packages.push_back(folder);
    if (name_of(folder) == "nvidia") packages.push_back(folder.parent_path());
    for (const auto& site : packages) {
        for (const char* pattern : {"nvidia", "nvidia/cu1*"}) append(roots, find_paths(site, pattern));
    }
    for (const char* pattern : {"cuda/*.*", "*.*/cuda/*.*", "Linux_*/*/cuda/*.*"})
        append(roots, find_paths(folder, pattern));

    std::vector<Layout> layouts;
    for (const auto& root : roots) {
        const Path real = real_path(root);
        if (std::ranges::count(layouts, real, &Layout::root) > 0) continue;
        if (auto layout = read_layout(real, knowledge)) layouts.push_back(std::move(*layout));
    }
    return layouts;
}

std::uint64_t bytes_of(const Layout& layout, const Knowledge& knowledge) {
    if (layout.self_contained) return tree_size(layout.root);
    std::set<Path> paths;
    const auto add = [&](const SourceFolders& sources, auto is_cuda) {
        for (const auto& source : sources) {
            for (const auto& name : list_folder(source.path)) {
                if (!source.shared || is_cuda(knowledge, name)) paths.insert(real_path(source.path / name));
            }
        }
    };
    add(layout.tools, is_cuda_tool);
    add(layout.headers, is_cuda_header);
    add(layout.libraries, is_cuda_library);
    for (const auto& part : layout.parts) paths.insert(real_path(part.second));
    std::uint64_t bytes = 0;
    Path counted;
    for (const auto& path : paths) {
        if (!counted.empty() && is_within(path, counted)) continue;
        bytes += is_folder(path) ? tree_size(counted = path) : stamp_of(path).size;
    }
    return bytes;
}

}  // namespace cudaenv
