#include "install/patching.hpp"

#include "discover/recognise.hpp"
#include "platform/files.hpp"
#include "select/activation.hpp"
#include "store/staging.hpp"
#include "store/transaction.hpp"

namespace cudaenv {
namespace {

// A patch may bring only libcublas.so.9.0.480, and leave the links to its script.
void link_new_libraries(const Path& files, const Path& root) {
    for (const auto& library : find_paths(files, "lib64/lib*.so.*")) {
        if (is_link(library)) continue;
        const std::string plain = std::string(before(name_of(library), ".so.")) + ".so";
        for (const auto& link : find_paths(root, "lib64/" + plain + "*")) {
            const Path ours = files / "lib64" / link.filename();
            if (is_link(link) && !is_present(ours)) make_link(library.filename(), ours);
        }
    }
}

void require_fitting_files(const Patch& patch, const Path& files) {
    remove_tree(files / "version.txt");
    const Version cublas = cublas_version({{files / "lib64"}});
    if (places_in(files).empty() || (cublas.size() > 2 && !cublas.starts_with(patch.toolkit.first(2)))) {
        throw Error(fmt::format("that file does not hold {} of CUDA {}", patch.title(), patch.toolkit),
                    {by_hand("download " + patch.url)});
    }
}

Toolkit apply_patch(Context& context, const Patch& patch, const Path& files, const Reporter& reporter) {
    require_fitting_files(patch, files);
    const auto toolkit = patchable_toolkit(context, patch.toolkit);
    if (!toolkit) {
        throw Error(fmt::format("this patch is for CUDA {}, and cudaenv has not installed that", patch.toolkit),
                    {by_hand("run the patch yourself, or let cudaenv install the toolkit first")},
                    {"cudaenv never writes to a toolkit that is only registered"});
    }
    {
        Transaction transaction(context.store());
        // An earlier patch must not undo a later one.
        if (std::ranges::count(missing_patches(context.knowledge(), *toolkit), patch.number, &Patch::number) == 0) {
            reporter.say(fmt::format("CUDA {} has {} already, or a later one", toolkit->name, patch.title()));
            return *toolkit;
        }
        link_new_libraries(files, toolkit->root);
        const std::string records(trim(read_file(toolkit->root / "version.txt").value_or("")));
        replace_file(files / "version.txt",
                     fmt::format("{}\n{}\n", records.empty() ? "CUDA Version " + patch.toolkit.text() : records,
                                 patch_record(patch)));
        flush_tree(files);
        transaction.replace_in(toolkit->root, files);
    }
    refresh_derived_files(context, [&](const Toolkit& known) { return known.root == toolkit->root; });
    reporter.say(fmt::format("Applied {} to CUDA {}", patch.title(), toolkit->name));
    return *toolkit;
}

}  // namespace

std::optional<Toolkit> patchable_toolkit(const Context& context, const Version& release) {
    for (const auto& toolkit : context.catalog().toolkits) {
        if (toolkit.version == release && toolkit.layout == "nvidia" &&
            is_unpacked_by_cudaenv(context.store(), toolkit.root))
            return toolkit;
    }
    return std::nullopt;
}

void install_patches(Context& context, const std::vector<Patch>& patches, const Reporter& reporter) {
    for (const auto& patch : patches) {
        try {
            const Staging staging(context.store());
            const Path files = staging.folder() / "files";
            fetch_files(context, {download_of(patch)}, reporter, [&](std::size_t, const Path& file) {
                unpack_patch({file, !patch.checksum.kind.empty()}, staging.folder() / "parts", files, reporter);
            });
            apply_patch(context, patch, files, reporter);
        } catch (const Error& error) {
            throw_if_interrupted();
            reporter.warn(error.problem().led_by(fmt::format("{} was not applied", patch.title())));
        }
    }
}

std::optional<Patch> patch_named(const Knowledge& knowledge, const std::string& file_name) {
    for (const auto& patch : known_patches(knowledge, {}, host_platform())) {
        const std::string name = download_of(patch).file_name();
        if (lower(file_name).starts_with(name.substr(0, name.rfind('_') + 1))) return patch;
    }
    return std::nullopt;
}

Toolkit install_patch_from(Context& context, const Installer& file, const Reporter& reporter) {
    if (is_folder(file.path)) throw holds_no_toolkit(file.path);
    const Staging staging(context.store());
    const Path files = staging.folder() / "files";
    unpack_patch(file, staging.folder() / "parts", files, reporter);
    auto patch = patch_named(context.knowledge(), name_of(file.path));
    const Version cublas = cublas_version({{files / "lib64"}});
    for (const auto& known : known_patches(context.knowledge(), {}, host_platform())) {
        if (!patch && !cublas.empty() && known.cublas == cublas) patch = known;
    }
    if (!patch) throw holds_no_toolkit(file.path);
    return apply_patch(context, *patch, files, reporter);
}

Problems unapplied_patches(const Context& context, const Version& release) {
    const auto toolkit = patchable_toolkit(context, release);
    const auto missing = toolkit ? missing_patches(context.knowledge(), *toolkit) : std::vector<Patch>();
    if (missing.empty()) return {};
    Fixes fixes = how_to_patch(missing, true);
    for (const auto& patch : missing) fixes.push_back(by_hand("download " + patch.url, {"cudaenv install FILE"}));
    return {{fmt::format("CUDA {} lacks NVIDIA's {}", release, list_patches(missing)), fixes}};
}

}  // namespace cudaenv
