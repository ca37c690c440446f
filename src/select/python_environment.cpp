#include "select/python_environment.hpp"

#include "discover/layout.hpp"
#include "platform/files.hpp"

namespace cudaenv {

Path active_environment(const Variables& variables) {
    const std::string virtual_environment = variables.get("VIRTUAL_ENV");
    return virtual_environment.empty() ? variables.get("CONDA_PREFIX") : virtual_environment;
}

bool carries_cuda(const Path& environment) {
    const auto has_any = [](const Path& folder, std::initializer_list<const char*> patterns) {
        return std::ranges::any_of(patterns, [&](const char* pattern) { return !find_paths(folder, pattern).empty(); });
    };
    if (has_any(environment, {"lib/libcudart.so*", "Library/bin/cudart64_*.dll", "Library/bin/x64/cudart64_*.dll"}))
        return true;
    // A stray nvidia-nccl or nvidia-ml-py is no CUDA, and an uninstalled wheel can leave its empty folders.
    return std::ranges::any_of(site_packages_of(environment), [&](const Path& packages) {
        return has_any(packages, {"nvidia/cu*/lib/lib*.so*", "nvidia/cu*/bin/*.dll", "nvidia/cu*/bin/*/*.dll",
                                  "torch/lib/*cudart*"});
    });
}

}  // namespace cudaenv
