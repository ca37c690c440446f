#include "install/remote.hpp"

#include "install/conda/manager.hpp"
#include "install/pypi.hpp"

namespace cudaenv {
namespace {

RemoteReleases releases_at_nvidia(const Context& context, const std::string& platform) {
    NvidiaSource source(context);
    return {source.toolkit_releases(platform), source.cudnn_releases(platform), source.listing_problem()};
}

RemoteReleases releases_in_conda(const Context& context) {
    const Knowledge& knowledge = context.knowledge();
    const Path manager = conda::find_manager(context.variables());
    RemoteReleases found;
    for (const auto& row : knowledge.rows("conda", "conda_toolkit")) {
        for (const auto& [number, depends] : conda::search(context, manager, row.text("release"))) {
            const VersionEvidence evidence =
                row.flag("nvcc") ? VersionEvidence{.nvcc = number} : VersionEvidence{.stated = number};
            if (row_covers(row, number)) add_once(found.toolkits, identify_release(knowledge, evidence).version);
        }
    }
    if (found.toolkits.empty())
        throw Error(fmt::format("{} lists no CUDA on conda-forge", manager),
                    {by_running(as_typed(manager) + " search -c conda-forge cudatoolkit", "to see why")});
    for (const auto& [number, depends] :
         conda::search(context, manager, conda::companion_row(knowledge, cudnn_name).text("package")))
        add_once(found.cudnn, number.first(3));
    return found;
}

}  // namespace

RemoteReleases releases_in(const Context& context, InstallSource source) {
    const std::string platform = nvidia_platform({});
    if (source == InstallSource::nvidia) return releases_at_nvidia(context, platform);
    PypiSource pypi(context);
    RemoteReleases found =
        source == InstallSource::conda
            ? releases_in_conda(context)
            : RemoteReleases{pypi.toolkit_releases(platform), pypi.companion_releases(cudnn_name, platform)};
    std::ranges::sort(found.toolkits);
    std::ranges::sort(found.cudnn);
    return found;
}

}  // namespace cudaenv
