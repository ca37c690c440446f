#include "install/plan.hpp"

#include "companions/loading.hpp"
#include "companions/manage.hpp"
#include "core/applied.hpp"
#include "install/patching.hpp"
#include "install/toolkit_tree.hpp"
#include "platform/files.hpp"
#include "toolkits/registration.hpp"

namespace cudaenv {
namespace {

Companion install_companion(Context& context, const Companion& wanted, const Download& download,
                            const Reporter& reporter) {
    // Under its own name, which messages give and which tells its CUDA.
    const Staging staging(context.store());
    Path archive = staging.folder() / download.file_name();
    fetch_files(context, {download}, reporter, [&](std::size_t, const Path& file) {
        if (is_within(file, context.store().cache())) return hard_link_or_copy(file, archive);
        archive = file;
    });
    const CompanionKind kind = companion_kind(context.knowledge(), wanted.name);
    Companion build = add_companions(context, {kind}, {archive}, kind.cuda_key(wanted.version, wanted.cuda),
                                     !download.checksum.kind.empty())
                          .front()
                          .build;
    reporter.say(fmt::format("Installed {} in {}", build.title(), context.surroundings().shorten(build.root)));
    return build;
}

// Empty when the install can do without it, and it could not be had.
Path get_compiler(const Context& context, const InstallPlan& plan, const Reporter& reporter) try {
    return plan.conda.compiler ? install_conda_compiler(context, plan.conda, reporter) : plan.compiler;
} catch (const Error& error) {
    throw_if_interrupted();
    if (plan.compiler_refusal.empty()) throw;
    reporter.warn(error.problem().led_by(plan.compiler_refusal));
    return {};
}

Toolkit store_compiler(Context& context, Toolkit toolkit, const Path& compiler, bool is_news,
                       const Reporter& reporter) {
    if (toolkit.from_site) {
        const Version gcc = Version::leading(after(name_of(compiler.parent_path().parent_path()), "-"));
        reporter.warn(
            {fmt::format("CUDA {} belongs to the site, so its own compiler stays as it is", toolkit.name),
             {by_running(fmt::format("cudaenv local {} --with gcc={}", toolkit.name, gcc[0]), "to use this one")}});
        return toolkit;
    }
    toolkit = change_toolkit(context, [&](Transaction& transaction) {
        return renew_entry(transaction.catalog(), toolkit.root, context.knowledge(), compiler);
    });
    (is_news ? reporter.say : reporter.detail)(
        fmt::format("The nvcc of CUDA {} now uses {}", toolkit.name, context.surroundings().shorten(compiler)));
    return toolkit;
}

}  // namespace

void check_free_space(const Context& context, const InstallPlan& plan, const Reporter& reporter) {
    auto downloads = plan.downloads();
    for (const auto& package : plan.conda.packages()) {
        if (package.download_size > 0) downloads.push_back({.size = package.download_size});
    }
    // NVIDIA's archives unpack to two or three times their size. The old installers' sizes are not on record.
    constexpr std::uint64_t growth = 3;
    constexpr std::uint64_t largest_installer = 4'000'000'000;
    std::uint64_t needed = 0;
    bool is_guess = false;
    for (const auto& download : downloads) {
        // One with no address is fetched by a conda manager, and is never in the cache.
        const std::uint64_t cached = download.url.empty() ? 0 : cached_bytes(context, download);
        const std::uint64_t size = download.likely_size();
        needed += size * (1 + growth) - std::min(size, cached);
        is_guess = is_guess || size == 0;
    }
    const std::uint64_t free = free_space(context.store().root);
    const Fix fix = by_hand("free some space (`cudaenv cache clean` may help), or set CUDAENV_ROOT to another disk");
    if (needed > free)
        throw Error(fmt::format("this needs about {}, and {} has {} free", human_size(needed), context.store().root,
                                human_size(free)),
                    {fix});
    if (is_guess && free < largest_installer * (1 + growth))
        reporter.warn({fmt::format("the {} that are free may not be enough", human_size(free)), {fix}});
}

std::optional<Toolkit> carry_out(Context& context, const InstallPlan& plan, const Reporter& reporter) {
    if (!plan.installer.empty()) return install_from_file(context, plan.installer, reporter);
    std::optional<Toolkit> toolkit;
    if (plan.conda.toolkit) {
        toolkit = install_conda_toolkit(context, plan.conda, reporter);
    } else if (plan.toolkit) {
        reporter.say(say_installed(context, toolkit.emplace(install_toolkit(context, *plan.toolkit, reporter))));
    }
    install_patches(context, plan.patches, reporter);
    const Path compiler = get_compiler(context, plan, reporter);
    if (plan.stores_compiler && !compiler.empty()) {
        const bool came_together = toolkit && plan.conda.compiler;
        const Toolkit served =
            store_compiler(context, toolkit ? *toolkit : plan.registered.value(), compiler, !came_together, reporter);
        if (toolkit) toolkit = served;
    }
    for (const auto& [name, package] : plan.companions) {
        const Companion wanted{name, package.version, plan.cuda};
        const Companion build = plan.conda.companions.contains(name)
                                    ? install_conda_companion(context, plan.conda, wanted, reporter)
                                    : install_companion(context, wanted, package.parts.front().download, reporter);
        if (const auto problem = too_new_for_system(context, without_plan(context.variables()), build))
            reporter.warn(*problem);
    }
    return toolkit;
}

void fill_mirror(const Context& context, const InstallPlan& plan, const Path& folder, const Reporter& reporter) {
    const auto place_of = [&](const Download& download) {
        Path place = below(folder, download.is_from_index ? download.file_name() : download.path().substr(1));
        make_folders(place.parent_path());
        clear_abandoned_temporaries(place.parent_path());
        return place;
    };
    const auto copy_all = [&](const std::vector<Download>& downloads) {
        fetch_files(context, downloads, reporter, [&](std::size_t index, const Path& file) {
            replace_with(place_of(downloads[index]), [&](const Path& beside) { copy_regular_file(file, beside); });
        });
    };
    copy_all(plan.downloads());
    for (const auto& patch : plan.patches) {
        try {
            copy_all({download_of(patch)});
        } catch (const Error& error) {
            throw_if_interrupted();
            reporter.warn(error.problem().led_by(fmt::format("{} is left out", patch.title())));
        }
    }
    for (const auto& [name, package] : plan.packages()) {
        if (!package.manifest.url.empty()) replace_file(place_of(package.manifest), package.manifest_text);
    }
}

}  // namespace cudaenv
