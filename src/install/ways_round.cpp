#include "install/ways_round.hpp"

#include "download/transfer.hpp"

namespace cudaenv {
namespace {

bool supplies(const Knowledge& knowledge, InstallSource source, const InstallRequest& request) {
    const Version& cuda = request.choice.toolkit.version;
    const std::string platform = platform_of(request);
    const InstallOptions& options = request.options;
    if (source == InstallSource::conda && (options.is_for_elsewhere() || !options.components.empty())) return false;
    const auto series =
        series_from(knowledge, source, platform, request.wants_compiler && !request.settles_for_runtime);
    if (request.wants_toolkit && std::ranges::none_of(series, [&](const Version& one) { return can_agree(one, cuda); }))
        return false;
    return std::ranges::all_of(request.choice.versions(), [&](const auto& companion) {
        return may_have(knowledge, source, {companion.first, companion.second, cuda}, platform);
    });
}

std::string install_command(const InstallRequest& request) {
    const auto& [choice, options] = std::tie(request.choice, request.options);
    Strings words{fmt::format("cudaenv install {}{}", choice.toolkit.text, choice.flags())};
    if (!request.wants_toolkit) {
        const auto& [name, spec] = *choice.with.begin();
        words = {Companion{name, spec.version, choice.toolkit.version}.command_to("install")};
    }
    if (!options.profile.empty()) append(words, {"--profile", options.profile});
    for (const auto& component : options.components) append(words, {"--component", component});
    if (!options.platform.empty()) append(words, {"--platform", options.platform});
    if (options.mirror) append(words, {"--download-only", as_typed(*options.mirror)});
    if (options.dry_run) words.emplace_back("--dry-run");
    return join(words, " ");
}

}  // namespace

Fixes from_other_sources(const Context& context, const InstallRequest& request) {
    const Spec& spec = request.choice.toolkit;
    if (spec.kind != Spec::Kind::version && spec.kind != Spec::Kind::latest) return {};
    Fixes fixes;
    for (const auto& [source, title] : {std::pair(InstallSource::nvidia, "NVIDIA"),
                                        {InstallSource::pypi, "PyPI"},
                                        {InstallSource::conda, "conda-forge"}}) {
        if (source == request.source || !supplies(context.knowledge(), source, request)) continue;
        const bool is_whole = !request.wants_toolkit || has_nvcc(context.knowledge(), source, spec.version);
        fixes.push_back(by_running(fmt::format("{} --source {}", install_command(request), source_name(source)),
                                   fmt::format("from {}{}", title, is_whole ? "" : ", with no nvcc")));
    }
    return fixes;
}

Fixes with_download_manager(const Context& context, const InstallPlan& plan) {
    const std::string advice = "with a download manager, save the plan's files in this folder under the same names";
    Strings commands;
    for (const auto& [name, package] : plan.packages()) {
        const bool is_toolkit = !plan.companions.contains(name);
        for (const auto& [component, download] : package.parts) {
            if (local_path(address_of(context, download)) || is_cached(context, download)) continue;
            if (is_toolkit && !package.is_installer()) {
                const char* setting = download.checksum.kind.empty() ? "set PIP_FIND_LINKS to it, " : "";
                return {by_hand(fmt::format("{}, {}and run this command again", advice, setting))};
            }
            const Path file = download.file_name();
            commands.push_back(is_toolkit ? "cudaenv install " + as_typed(file) : command_to_add(name, file));
        }
    }
    return commands.empty() ? Fixes() : Fixes{by_hand(advice, commands)};
}

std::string command_to_add(const std::string& companion, const Path& file) {
    return replace_all(Companion{companion}.command_to_add(), "ARCHIVE", as_typed(file));
}

Error with_ways_round(const Error& error, const Fixes& fixes) {
    Problem problem = error.problem();
    if (problem.code == download_failed || problem.code == lacking_in_source) append(problem.fixes, fixes);
    return {problem, error.status()};
}

}  // namespace cudaenv
