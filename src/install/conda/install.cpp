#include <set>
#include "companions/manage.hpp"
#include "core/selection.hpp"
#include "discover/recognise.hpp"
#include "install/conda.hpp"
#include "install/conda/manager.hpp"
#include "install/toolkit_tree.hpp"
#include "platform/files.hpp"
#include "select/build_settings.hpp"
#include "toolkits/registration.hpp"
#include "toolkits/stored_gcc.hpp"

namespace cudaenv {
namespace {

// Records are named <package>-<version>-<build>.json.
bool has_package(const Path& prefix, const std::string& name) {
    return std::ranges::any_of(find_paths(prefix, "conda-meta/" + name + "-*.json"), [&](const Path& record) {
        return std::ranges::count(name_of(record).substr(name.size()), '-') == 2;
    });
}

// conda writes the prefix into GCC's specs as it is, and there a space ends a word.
void escape_prefix_in_specs(const Path& prefix) {
    const std::string& plain = prefix.string();
    const std::string escaped = replace_all(replace_all(plain, "%", "%%"), " ", "\\ ");
    if (escaped == plain) return;
    for (const auto& specs : find_paths(prefix, "lib/gcc/*/*/specs"))
        replace_file(specs, replace_all(read_file(specs).value_or(""), plain, escaped));
}

Error lacks(const CondaPlan& plan, const std::string& what) {
    return Error(fmt::format("what {} installed holds no {}", name_of(plan.manager), what),
                 {by_hand(fmt::format("{} clean --all, and run this again", name_of(plan.manager)))},
                 {"its package cache may be damaged"});
}

// The slow part comes first, while the store is not locked.
void download_first(const Context& context, const CondaPlan& plan, const CondaPackages& packages,
                    const Reporter& reporter) {
    require_usable_path(context.store().toolkits());
    if (download_size_of(packages) > 0) conda::download_packages(context, plan.manager, packages, reporter);
}

// Empty when all that was asked for is there: a newer build of some dependency is no reason to install.
CondaPackages missing_in(const Path& prefix, const CondaPlan& plan) {
    CondaPackages missing = plan.toolkit->packages;
    std::erase_if(missing, [&](const CondaPackage& package) { return has_package(prefix, package.name); });
    const auto is_wanted = [&](const CondaPackage& package) { return holds(plan.wanted, package.name); };
    return std::ranges::any_of(missing, is_wanted) ? missing : CondaPackages();
}

// A store of format 1 may have one for each profile.
std::optional<Toolkit> own_toolkit(const Context& context, const Catalog& catalog, const CondaPlan& plan) {
    auto own = catalog.toolkits;
    std::erase_if(own, [&](const Toolkit& toolkit) {
        return toolkit.layout != "conda" || toolkit.version != plan.toolkit->version ||
               toolkit.platform != host_platform() || !is_unpacked_by_cudaenv(context.store(), toolkit.root) ||
               examine_toolkit(toolkit, context.knowledge()).health != Health::ok;
    });
    if (own.empty()) return std::nullopt;
    return std::ranges::min(own, {}, [&](const Toolkit& toolkit) { return missing_in(toolkit.root, plan).size(); });
}

Toolkit check_prefix(const Knowledge& knowledge, const CondaPlan& plan, const Path& prefix) {
    const Version& cuda = plan.toolkit->version;
    const auto layout = read_layout(prefix, knowledge);
    const auto toolkit = layout && !layout->cudart.empty() ? recognise_toolkit(*layout, knowledge) : std::nullopt;
    if (!toolkit || !toolkit->version.starts_with(cuda.first(2))) throw lacks(plan, fmt::format("CUDA {}", cuda));
    if (!toolkit->compiler && conda::toolkit_row(knowledge, cuda).flag("nvcc")) throw lacks(plan, "nvcc");
    return *toolkit;
}

void link(const Context& context, const CondaPlan& plan, const CondaPackages& packages, const Path& prefix,
          const Reporter& reporter) {
    conda::link_packages(context, plan.manager, packages, prefix, reporter);
    escape_prefix_in_specs(prefix);
}

// Packages record their prefix (GCC in every program that it links), so it is filled at its final place. It is
// adopted while still empty: until the commit, the journal has it deleted after a failure or a kill.
Toolkit create_toolkit(const Context& context, const CondaPlan& plan, Transaction& transaction,
                       const Reporter& reporter) {
    const Staging staging(context.store());
    const Path empty = staging.folder() / "prefix";
    conda::make_empty_prefix(empty);
    Catalog& catalog = transaction.catalog();
    // The profile stands for the folder in a second toolkit's name: 12.4.1-conda-full.
    Toolkit planned{
        .version = plan.toolkit->version, .root = plan.profile, .layout = "conda", .platform = host_platform()};
    planned.name = free_name(catalog, planned);
    const Path prefix = transaction.adopt(empty, planned).root;
    catalog.toolkits.pop_back();
    link(context, plan, plan.toolkit->packages, prefix, reporter);
    Toolkit toolkit = check_prefix(context.knowledge(), plan, prefix);
    toolkit.root = prefix;
    planned.version = toolkit.version;
    toolkit.name = free_name(catalog, planned);
    mark_as_unpacked(context.store(), prefix, {.toolkits = {toolkit}});
    flush_tree(prefix);
    throw_if_interrupted();
    return catalog.toolkits.emplace_back(toolkit);
}

// It only adds packages. The manager records each one last, so after a kill the same command adds the rest.
Toolkit complete_toolkit(const Context& context, const CondaPlan& plan, const Path& prefix, Transaction& transaction,
                         const Reporter& reporter) {
    Inventory inventory = Inventory::recorded_in(prefix);
    const Strings users = inventory.foreign_places();
    const std::set<std::string> not_ours(users.begin(), users.end());
    link(context, plan, missing_in(prefix, plan), prefix, reporter);
    for (const auto& place : inventory.foreign_places()) {
        if (!not_ours.contains(place)) inventory.note(place);
    }
    inventory.save();
    flush_tree(prefix);
    return renew_entry(transaction.catalog(), prefix, context.knowledge());
}

// A folder of the usual name may be the user's own GCC.
Path claim_compiler_folder(const Store& store, const Version& version) {
    const auto is_free = [&](const Path& folder) {
        return list_folder(folder).empty() || is_file(folder / compiler_claim) || is_file(folder / compiler_marker);
    };
    Path folder = store.compilers() / ("gcc-" + version.text());
    for (int number = 2; !is_free(folder); ++number)
        folder = store.compilers() / fmt::format("gcc-{}-{}", version, number);
    make_folders(folder);
    replace_file(folder / compiler_claim, "");
    return folder;
}

}  // namespace

Toolkit install_conda_toolkit(Context& context, const CondaPlan& plan, const Reporter& reporter) {
    const auto earlier = own_toolkit(context, context.catalog(), plan);
    const CondaPackages missing = earlier ? missing_in(earlier->root, plan) : plan.toolkit->packages;
    if (missing.empty()) {
        reporter.say(fmt::format("CUDA {} is already installed", earlier->name));
        return *earlier;
    }
    download_first(context, plan, missing, reporter);
    Toolkit toolkit = change_toolkit(context, [&](Transaction& transaction) {
        const auto own = own_toolkit(context, transaction.catalog(), plan);
        if (!own) return create_toolkit(context, plan, transaction, reporter);
        return missing_in(own->root, plan).empty() ? *own
                                                   : complete_toolkit(context, plan, own->root, transaction, reporter);
    });
    reporter.say(say_installed(context, toolkit));
    if (toolkit.name != toolkit.version.text())
        reporter.say(
            fmt::format("Another CUDA {} is registered, so select this one as {}", toolkit.version, toolkit.name));
    return toolkit;
}

Companion install_conda_companion(Context& context, const CondaPlan& plan, const Companion& wanted,
                                  const Reporter& reporter) {
    for (const auto* build : fitting_builds(context.catalog(), wanted.name, wanted.cuda)) {
        if (build->version != wanted.version || !build->is_isolated() || !is_folder(build->root)) continue;
        reporter.say(build->title() + " is already installed");
        return *build;
    }
    const CondaPackages packages = plan.companions.get(wanted.name).packages;
    download_first(context, plan, packages, reporter);
    const Staging staging(context.store());
    const Path prefix = staging.folder() / "prefix";
    conda::make_empty_prefix(prefix);
    conda::link_packages(context, plan.manager, packages, prefix, reporter);
    Companion build =
        add_companions(context, {companion_kind(context.knowledge(), wanted.name)}, {prefix}, wanted.cuda.first(2))
            .front()
            .build;
    reporter.say("Installed " + build.title());
    return build;
}

Path install_conda_compiler(const Context& context, const CondaPlan& plan, const Reporter& reporter) {
    download_first(context, plan, plan.compiler->packages, reporter);
    const File lock = lock_store(context.store());
    const std::uint64_t major = plan.compiler->version[0];
    if (auto meanwhile = find_stored_gcc(context, major, major)) return *meanwhile;
    // Its marker is written last, so what a kill leaves is never selected. The next attempt fills it anew.
    const Path prefix = claim_compiler_folder(context.store(), plan.compiler->version);
    remove_tree(prefix / compiler_marker);
    remove_tree(prefix / "conda-meta");
    conda::make_empty_prefix(prefix);
    link(context, plan, plan.compiler->packages, prefix, reporter);
    const Paths programs = find_paths(prefix, conda::host_compiler_row(context.knowledge()).text("program"));
    if (programs.empty()) throw lacks(plan, "g++");
    flush_tree(prefix);
    throw_if_interrupted();
    replace_file(prefix / compiler_marker, programs.front().lexically_relative(prefix).generic_string());
    record_files_of_gcc(prefix);
    reporter.say(fmt::format("Installed GCC {} in {}", plan.compiler->version, context.surroundings().shorten(prefix)));
    return programs.front();
}

}  // namespace cudaenv
