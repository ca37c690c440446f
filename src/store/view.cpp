#include "store/view.hpp"

#include "knowledge/file_names.hpp"
#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "store/staging.hpp"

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

using NameTest = bool (*)(const Knowledge&, const std::string&);

template <class Take>
void for_each_entry(const SourceFolders& folders, const Knowledge& knowledge, NameTest is_cuda, Take take) {
    for (const auto& folder : folders) {
        for (const auto& name : list_folder(folder.path)) {
            if (!is_cudnn_file(name) && (!folder.shared || is_cuda(knowledge, name))) take(name, folder.path / name);
        }
    }
}

void add_library(LinkTree& view, const std::string& name, const Path& source) {
    if (!on_windows) {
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

void add_cudnn(LinkTree& view, const CudnnFiles& cudnn) {
    // From CUDA 13 on, packages look for DLLs in bin\x64.
    const bool has_x64_folder =
        std::ranges::any_of(view.links, [](const auto& link) { return link.first.starts_with("bin/x64"); });
    for (const auto& [place, source] : cudnn.places) {
        const std::string name = name_of(place);
        view.links[!on_windows && place.starts_with("lib/") ? "lib64/" + name : place] = source;
        if (has_x64_folder && place.starts_with("bin/")) view.links["bin/x64/" + name] = source;
    }
}

// An nvcc before 12.6 ignores NVCC_CCBIN, but runs the gcc that its profile puts first on its own PATH.
void add_profile(LinkTree& view, const Layout& layout, const Path& host_compiler) {
    const auto own =
        layout.self_contained || on_windows ? read_file(layout.nvcc.parent_path() / "nvcc.profile") : std::nullopt;
    if (on_windows && !own) return;
    std::string profile = own.value_or(usual_profile);
    if (on_windows && !host_compiler.empty()) {
        profile += fmt::format("\nPATH += {};\n", host_compiler.parent_path());
    } else if (!host_compiler.empty() || !layout.compiler_wrappers.empty()) {
        for (const char* name : {"gcc", "g++"}) {
            view.links[std::string("host-compiler/") + name] =
                host_compiler.empty() ? layout.compiler_wrappers / name : host_compiler;
        }
        profile += "\nPATH += $(_HERE_)/../host-compiler:\n";
    }
    view.links.erase("bin/nvcc.profile");
    view.texts["bin/nvcc.profile"] = profile;
}

}  // namespace

LinkTree plan_view(const Layout& layout, const CudnnFiles& cudnn, const Path& host_compiler,
                   const Knowledge& knowledge) {
    LinkTree view{.links = layout.parts, .texts = {{view_marker, layout.root.string() + "\n"}}};
    for_each_entry(layout.tools, knowledge, is_cuda_tool, [&](const std::string& name, const Path& source) {
        if (name != "x64") view.links.emplace("bin/" + name, source);
    });
    for_each_entry(layout.headers, knowledge, is_cuda_header,
                   [&](const std::string& name, const Path& source) { view.links.emplace("include/" + name, source); });
    for_each_entry(layout.libraries, knowledge, is_cuda_library,
                   [&](const std::string& name, const Path& source) { add_library(view, name, source); });
    add_cudnn(view, cudnn);
    if (!layout.nvcc.empty()) add_profile(view, layout, host_compiler);
    if (!on_windows) {
        // Meson, and nvcc's own profile, go through targets/.
        view.links["lib"] = "lib64";
        view.links["targets/" + host_target() + "/include"] = "../../include";
        view.links["targets/" + host_target() + "/lib"] = "../../lib64";
    }
    return view;
}

void write_view(const Store& store, const LinkTree& view, const Path& folder) {
    if (is_folder(folder)) return write_link_tree(view, folder);
    if (on_windows) tell("cudaenv: preparing this selection, once; files that cannot be hard-linked are copied");
    const Staging staging(store);
    write_link_tree(view, staging.folder() / "view");
    make_folders(folder.parent_path());
    try {
        move_path(staging.folder() / "view", folder);
    } catch (const Error&) {
        if (!is_folder(folder)) throw;
    }
}

Path views_of(const Store& store, const Toolkit& toolkit) {
    return store.views() / (toolkit.from_site ? "site@" + toolkit.name : toolkit.name);
}

}  // namespace cudaenv
