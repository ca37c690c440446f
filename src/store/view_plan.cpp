#include "store/view_plan.hpp"

#include "discover/recognise.hpp"
#include "knowledge/libraries.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

// nvcc reads this from beside the name that it was called by. It serves CUDA 8 to 13.
constexpr const char* usual_profile = R"(TOP = $(_HERE_)/..
CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
LD_LIBRARY_PATH += $(TOP)/lib64:
PATH += $(CICC_PATH):$(_HERE_):
INCLUDES += "-I$(TOP)/include" $(_SPACE_)
SYSTEM_INCLUDES += "-isystem" "$(TOP)/include/cccl" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib64/stubs" "-L$(TOP)/lib64"
)";

const ShownCompanion* owner_of(const ShownCompanions& companions, const std::string& name) {
    const auto owner = std::ranges::find_if(companions, [&](const auto& shown) { return shown.kind.owns(name); });
    return owner == companions.end() ? nullptr : &*owner;
}

void add_library(LinkTree& view, const System& system, const std::string& name, const Path& source) {
    if (system.has_unix_builds) {
        view.links.emplace("lib64/" + name, source);
        // Wheels have only the versioned names, and the linker needs the plain one.
        const std::string plain = std::string(before(name, ".so.")) + ".so";
        if (contains(name, ".so.")) view.links.emplace("lib64/" + plain, source);
    } else if (lower(name).ends_with(".dll")) {
        view.links.emplace((name_of(source.parent_path()) == "x64" ? "bin/x64/" : "bin/") + name, source);
    } else if (lower(name).ends_with(".lib")) {
        view.links.emplace("lib/x64/" + name, source);
    }
}

void add_companion(LinkTree& view, const System& system, const CompanionFiles& files) {
    // From CUDA 13 on, packages look for DLLs in bin\x64.
    const bool has_x64_folder =
        std::ranges::any_of(view.links, [](const auto& link) { return link.first.starts_with("bin/x64"); });
    for (const auto& [place, source] : files.places) {
        view.links[system.has_unix_builds && place.starts_with("lib/") ? "lib64/" + name_of(place) : place] = source;
        if (has_x64_folder && place.ends_with(".dll")) view.links["bin/x64/" + name_of(place)] = source;
    }
}

void add_profile(LinkTree& view, const System& system, const Layout& layout) {
    const auto own = layout.self_contained || !system.has_unix_builds
                         ? read_file(layout.nvcc.parent_path() / "nvcc.profile")
                         : std::nullopt;
    if (!system.has_unix_builds && !own) return;
    view.links.erase("bin/nvcc.profile");
    view.texts["bin/nvcc.profile"] = own.value_or(usual_profile);
}

// Puts a script in the place of a program, whose link goes to libexec/.
void wrap_tool(LinkTree& view, const std::string& name, const std::string& first_lines) {
    const auto link = view.links.extract("bin/" + name);
    if (!link) return;
    view.links["libexec/" + name] = link.mapped();
    view.texts["bin/" + name] =
        fmt::format("#!/bin/sh\n{}exec \"${{0%/*}}/../libexec/{}\" \"$@\"\n", first_lines, name);
}

// An nvcc before 12.6 ignores NVCC_CCBIN, and asks the gcc on PATH for its version before it reads its profile.
// So it is started with that compiler first on PATH.
void add_host_compiler(LinkTree& view, const Layout& layout, const Path& stored) {
    if (stored.empty() && layout.compiler_wrappers.empty()) return;
    for (const std::string name : {"gcc", "g++"}) {
        // Not a link, since ccache and Clang go by the name that they are called by.
        const Path program = stored.empty() ? layout.compiler_wrappers / name : stored;
        view.texts["host-compiler/" + name] = fmt::format("#!/bin/sh\nexec {} \"$@\"\n", as_typed(program));
    }
    // nvcc looks for its profile and its helpers beside itself.
    for (const auto& [place, source] : std::map(view.links)) {
        if (place.starts_with("bin/")) view.links["libexec/" + name_of(place)] = source;
    }
    view.texts["libexec/nvcc.profile"] = view.texts.at("bin/nvcc.profile");
    // The script names the compiler, so that ccache sees a change of it.
    wrap_tool(view, "nvcc", fmt::format("# {}\n", stored.empty() ? layout.compiler_wrappers : stored) + R"(case " $*" in
    *" -ccbin"* | *" --compiler-bindir"*) ;;
    *) PATH=${0%/*}/../host-compiler:$PATH ;;
esac
)");
}

std::string for_pkg_config(const Path& path) {
    std::string text;
    for (const char c : path.string()) text += (contains(" \"'\\#{", {&c, 1}) ? "\\" : "") + std::string(1, c);
    return text;
}

// Arch names these cudart.pc; NVIDIA, Debian and conda name them cudart-12.4.pc.
void add_package(LinkTree& view, const Path& folder, const std::string& library, const Version& version,
                 bool is_companion) {
    const std::string place = fmt::format("{}/pkgconfig/{}", linking_prefix, library);
    // pkg-config leaves out a folder that is on LIBRARY_PATH, so only a stub is named there.
    const bool is_stub = !view.links.contains(fmt::format("lib64/lib{}.so", library));
    const std::string text = fmt::format(
        "includedir={0}/include\nlibdir={0}/{1}\n\nName: {2}\nDescription: selected by cudaenv\n"
        "Version: {3}\nCflags: -I${{includedir}}\nLibs: -L${{libdir}} -l{2}\n",
        for_pkg_config(folder), is_stub ? fmt::format("{}/lib", linking_prefix) : "lib64", library, version);
    view.texts[place + ".pc"] = text;
    if (!is_companion) view.texts[fmt::format("{}-{}.pc", place, version.first(2))] = text;
}

void add_searched_headers(LinkTree& view) {
    const std::string folder = fmt::format("{}/include/", linking_prefix);
    for (const auto& [place, source] : std::map(view.links)) {
        const std::string top(before(after(place, "/"), "/"));
        if (place.starts_with("include/")) view.links[folder + top] = "../../include/" + top;
        // CUDA 13 has moved Thrust and CUB there.
        for (const auto& name : place == "include/cccl" ? list_folder(source) : Strings())
            view.links.emplace(folder + name, "../../include/cccl/" + name);
    }
}

void add_linking_prefix(LinkTree& view, const Path& folder, const Version& cuda, const ShownCompanions& companions) {
    add_searched_headers(view);
    std::map<std::string, Path> libraries;
    for (const auto& [place, source] : view.links) {
        if (place.starts_with("lib64/") && is_file(source)) libraries[name_of(place)] = "../../" + place;
    }
    if (const auto stubs = view.links.find("lib64/stubs"); stubs != view.links.end()) {
        // The loader asks for libcuda.so.1, so it cannot take one of these by mistake.
        for (const auto& stub : find_paths(stubs->second, "lib*.so"))
            libraries.emplace(name_of(stub), "../../lib64/stubs/" + name_of(stub));
    }
    for (const auto& [name, target] : libraries) {
        view.links[fmt::format("{}/lib/{}", linking_prefix, name)] = target;
        if (!matches_pattern("lib*.so", name)) continue;
        const ShownCompanion* owner = owner_of(companions, name);
        add_package(view, folder, name.substr(3, name.size() - 6), owner != nullptr ? owner->files.version() : cuda,
                    owner != nullptr);
    }
    view.links[fmt::format("{}/lib64", linking_prefix)] = "lib";
}

constexpr const char* runtime_header = "cuda_runtime.h";

Paths system_prefixes(const Path& system) {
    return {system / "usr/local", system / "usr"};
}

Paths linker_folders(const Path& prefix) {
    return {prefix / "lib", prefix / "lib64", prefix / "lib" / (host_architecture() + "-linux-gnu")};
}

std::string compiler_guard_text(const Version& cuda, const Version& own_headers) {
    const auto number = [](const Version& version) { return (version[0] * 100) + version[1]; };
    return fmt::format(
        "#if defined(CUDART_VERSION) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ == {0}\n"
        "#if CUDART_VERSION / 10 != {0} && CUDART_VERSION / 10 != {1}\n"
        "#error \"cudaenv: this build gives nvcc {2} the headers of another CUDA. Select that CUDA, or configure the "
        "build again. If it names /usr/local/cuda, run it with: cudaenv exec --as-usr-local-cuda\"\n"
        "#endif\n#endif\n",
        number(cuda), number(own_headers), cuda.first(2));
}

// Against another CUDA, whose headers lie in this prefix of the system.
void add_fallback_guards(LinkTree& view, const Toolkit& toolkit, const Path& prefix, const Knowledge& knowledge) {
    const Version other = header_version({.headers = {{prefix / "include"}}});
    if (other.empty() || toolkit.version.starts_with(other)) return;
    const Path home = real_path(prefix / "include" / runtime_header).parent_path().parent_path();
    const CompanionKinds kinds = companion_kinds(knowledge);
    const auto is_companions = [&](const std::string& name) {
        return std::ranges::any_of(kinds, [&](const CompanionKind& kind) { return kind.owns(name); });
    };
    const auto is_the_others = [&](const Path& file, auto is_cuda) {
        // A cuDNN that the system has installed may be for any CUDA. One inside that toolkit is for that one.
        if (is_companions(name_of(file))) return !is_same_file(home, prefix) && is_within(real_path(file), home);
        // NVML is the driver's, so its header serves every toolkit.
        return is_cuda(knowledge, name_of(file)) && name_of(file) != "nvml.h";
    };
    const std::string reason =
        fmt::format("No such file in CUDA {}, and cudaenv keeps out that of CUDA {}", toolkit.version.first(2), other);
    for (const auto& file : find_paths(prefix / "include", "*.h")) {
        const std::string name = name_of(file);
        if (view.links.contains("include/" + name) || !is_the_others(file, is_cuda_header)) continue;
        view.texts[fmt::format("{}/include/{}", fallback_guards, name)] =
            fmt::format("#error \"{}: {}\"\n", name, reason);
    }
    for (const auto& folder : linker_folders(prefix)) {
        for (const auto& file : find_paths(folder, "lib*")) {
            const std::string name = name_of(file);
            if (!matches_any({"*.so", "*.a"}, name) || view.links.contains("lib64/" + name) ||
                !is_the_others(file, is_cuda_library))
                continue;
            // A linker script, whose input is named so that the linker's message says it all.
            const std::string script = fmt::format("INPUT(\"-l{}: {}\")\n", file.stem().string().substr(3), reason);
            view.texts[fmt::format("{}/lib/{}", fallback_guards, name)] = script;
            if (!is_companions(name)) view.texts[fmt::format("{}/lib/{}", cmake_guards, name)] = script;
        }
    }
}

}  // namespace

LinkTree plan_view(const Toolkit& toolkit, const Layout& layout, const ShownCompanions& companions, const Path& folder,
                   const Knowledge& knowledge, const System& system) {
    LinkTree view{.links = layout.parts, .texts = {{view_marker, layout.root.string() + "\n"}}};
    const auto own_files = [&](const SourceFolders& sources, auto is_cuda) {
        Paths files;
        for (const auto& source : sources) {
            for (const auto& name : list_folder(source.path)) {
                if (owner_of(companions, name) == nullptr && (!source.shared || is_cuda(knowledge, name)))
                    files.push_back(source.path / name);
            }
        }
        return files;
    };
    for (const auto& file : own_files(layout.tools, is_cuda_tool)) {
        if (name_of(file) != "x64") view.links.emplace("bin/" + name_of(file), file);
    }
    for (const auto& file : own_files(layout.headers, is_cuda_header))
        view.links.emplace("include/" + name_of(file), file);
    for (const auto& file : own_files(layout.libraries, is_cuda_library))
        add_library(view, system, name_of(file), file);
    for (const auto& shown : companions) add_companion(view, system, shown.files);
    if (!layout.nvcc.empty()) add_profile(view, system, layout);
    if (!system.has_unix_builds) return view;

    // Bazel's rules look for CUPTI where CUDA's own archives have it, beside the rest.
    for (const auto& file : find_paths(layout.root, "extras/CUPTI/include/*"))
        view.links.emplace("include/" + name_of(file), file);
    for (const auto& file : find_paths(layout.root, "extras/CUPTI/lib64/lib*"))
        add_library(view, system, name_of(file), file);
    if (!layout.nvcc.empty()) add_host_compiler(view, layout, toolkit.host_compiler);
    // Clang takes the folder above the real ptxas for the toolkit, and follows links to find it.
    if (!layout.self_contained) wrap_tool(view, "ptxas", "");
    add_linking_prefix(view, folder, toolkit.version, companions);
    // Meson, and nvcc's own profile, go through targets/.
    view.links["lib"] = "lib64";
    view.links["targets/" + host_target() + "/include"] = "../../include";
    view.links["targets/" + host_target() + "/lib"] = "../../lib64";
    return view;
}

void add_guards(LinkTree& view, const Toolkit& toolkit, const Layout& layout, const Path& system,
                const Knowledge& knowledge) {
    if (!layout.nvcc.empty()) view.texts[compiler_guard] = compiler_guard_text(toolkit.version, header_version(layout));
    // One with no headers is only for running programs, so builds may well be meant for the system's CUDA.
    if (!has_headers(layout)) return;
    for (const auto& prefix : system_prefixes(system)) add_fallback_guards(view, toolkit, prefix, knowledge);
}

Paths sources_of_guards(const Path& system) {
    Paths sources;
    for (const auto& prefix : system_prefixes(system)) {
        sources.push_back(prefix / "include" / runtime_header);
        if (is_file(sources.back())) sources.push_back(prefix / "include");
    }
    return sources;
}

}  // namespace cudaenv
