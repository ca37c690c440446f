#include "select/environments.hpp"

#include "discover/layout.hpp"
#include "platform/files.hpp"
#include "platform/system.hpp"

namespace cudaenv {
namespace {

// This runs at each prompt, so it looks only where conda's packages put these two.
bool has_whole_toolkit(const Path& environment) {
    const Path base = this_system.has_unix_builds ? environment : environment / "Library";
    return is_file(base / "bin" / this_system.program_file("nvcc")) &&
           (is_file(below(base, "include/cuda_runtime.h")) ||
            is_file(below(base, "targets/" + host_target() + "/include/cuda_runtime.h")));
}

// `pixi run` installs a missing environment before it runs the command, so the lock counts as well.
bool locks_whole_toolkit(const Path& lock) {
    constexpr std::size_t overlap = 64;
    bool found = false;
    try {
        if (!is_file(lock)) return false;
        read_pieces(File::open(lock), overlap, [&](std::string_view piece) {
            found = contains(piece, this_system.has_unix_builds ? "/cuda-nvcc-dev_linux-" : "/cuda-nvcc-dev_win-");
            return !found;
        });
    } catch (const Error&) {
        return false;  // then pixi cannot read it either
    }
    return found;
}

}  // namespace

Path environment_with_toolkit(const Surroundings& surroundings) {
    Path active = surroundings.variables.get("CONDA_PREFIX");
    if (!active.empty() && has_whole_toolkit(active)) return active;
    const auto home = surroundings.find_home();
    for (Path at = surroundings.folder.value_or(Path()); at.has_relative_path(); at = at.parent_path()) {
        // ~/.pixi holds the tools of `pixi global`.
        if (at == home) continue;
        const Path environments = below(at, ".pixi/envs");
        if (!is_folder(environments)) {
            if (locks_whole_toolkit(at / "pixi.lock")) return below(environments, "default");
            continue;
        }
        for (const auto& name : list_folder(environments)) {
            if (has_whole_toolkit(environments / name)) return environments / name;
        }
        break;
    }
    return {};
}

}  // namespace cudaenv
