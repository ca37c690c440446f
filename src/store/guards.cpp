#include "store/guards.hpp"

#include "discover/recognise.hpp"
#include "knowledge/libraries.hpp"
#include "platform/files.hpp"
#include "platform/host.hpp"

namespace cudaenv {
namespace {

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

// Another CUDA, whose headers lie in one of the system's prefixes.
class SystemCuda {
public:
    SystemCuda(const Path& prefix, const Knowledge& knowledge)
        : home_(real_path(prefix / "include" / runtime_header).parent_path().parent_path()),
          is_linked_in_(!is_same_file(home_, prefix)),
          companions_(companion_kinds(knowledge)),
          knowledge_(knowledge) {}

    bool is_companions(const Path& file) const {
        return std::ranges::any_of(companions_, [&](const CompanionKind& kind) { return kind.owns(name_of(file)); });
    }

    bool supplies(const Path& file) const {
        // A cuDNN that the system has installed may be for any CUDA. One inside that toolkit is for that one.
        if (is_companions(file)) return is_linked_in_ && is_within(real_path(file), home_);
        const std::string name = name_of(file);
        // NVML is the driver's, so its header serves every toolkit.
        return name.ends_with(".h") ? is_cuda_header(knowledge_, name) && name != "nvml.h"
                                    : is_cuda_library(knowledge_, name);
    }

private:
    Path home_;
    bool is_linked_in_;
    CompanionKinds companions_;
    const Knowledge& knowledge_;
};

void add_fallback_guards(LinkTree& view, const Toolkit& toolkit, const Path& prefix, const Knowledge& knowledge) {
    const Version other = header_version({.headers = {{prefix / "include"}}});
    if (other.empty() || toolkit.version.starts_with(other)) return;
    const SystemCuda cuda(prefix, knowledge);
    const std::string reason =
        fmt::format("No such file in CUDA {}, and cudaenv keeps out that of CUDA {}", toolkit.version.first(2), other);
    for (const auto& file : find_paths(prefix / "include", "*.h")) {
        const std::string name = name_of(file);
        if (view.links.contains("include/" + name) || !cuda.supplies(file)) continue;
        view.texts[fmt::format("{}/include/{}", fallback_guards, name)] =
            fmt::format("#error \"{}: {}\"\n", name, reason);
    }
    for (const auto& folder : linker_folders(prefix)) {
        for (const auto& file : find_paths(folder, "lib*")) {
            const std::string name = name_of(file);
            if (!matches_any({"*.so", "*.a"}, name) || view.links.contains("lib64/" + name) || !cuda.supplies(file))
                continue;
            // A linker script, whose input is named so that the linker's message says it all.
            const std::string script = fmt::format("INPUT(\"-l{}: {}\")\n", file.stem().string().substr(3), reason);
            view.texts[fmt::format("{}/lib/{}", fallback_guards, name)] = script;
            if (!cuda.is_companions(file)) view.texts[fmt::format("{}/lib/{}", cmake_guards, name)] = script;
        }
    }
}

}  // namespace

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
