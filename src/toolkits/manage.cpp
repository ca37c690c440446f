#include "toolkits/manage.hpp"

#include "companions/pasted.hpp"
#include "discover/recognise.hpp"
#include "platform/files.hpp"
#include "select/activation.hpp"
#include "select/unused_views.hpp"
#include "store/forgotten.hpp"
#include "store/transaction.hpp"
#include "store/view.hpp"
#include "toolkits/machine_search.hpp"

namespace cudaenv {
namespace {

using Outcome = Registration::Outcome;

// Registers the cuDNN inside each toolkit, and drops the entries of those that have changed. One is left out while
// another of its major is registered, so that a pin such as cudnn=7 keeps its meaning.
std::vector<Companion> renew_pasted_cudnn(Context& context, const std::vector<Registration>& registrations) {
    context.reload();
    const auto is_outdated = [](const Companion& build) {
        return !build.from_site && build.platform == host_platform() && is_outdated_paste(build);
    };
    Catalog catalog = context.catalog();
    const bool has_outdated = std::erase_if(catalog.companions, is_outdated) > 0;
    std::vector<Companion> found;
    for (const auto& registration : registrations) {
        const Toolkit& toolkit = registration.toolkit;
        const Version stated = pasted_cudnn_version(context.knowledge(), toolkit);
        const auto is_rival = [&](const Companion* build) { return build->version[0] == stated[0]; };
        if (stated.empty() || toolkit.layout == "wheel" ||
            std::ranges::any_of(fitting_builds(catalog, cudnn_name, toolkit.version), is_rival))
            continue;
        if (const auto build = examine_pasted_cudnn(context, toolkit).build)
            catalog.companions.push_back(found.emplace_back(*build));
    }
    if (found.empty() && !has_outdated) return {};
    Transaction transaction(context.store());
    std::erase_if(transaction.catalog().companions, is_outdated);
    for (const auto& build : found) register_in_place(transaction.catalog(), build);
    transaction.commit();
    return found;
}

Error no_toolkit(const Path& folder) {
    if (!is_present(folder))
        return Error(fmt::format("there is no folder {}", folder),
                     {by_running("cudaenv scan", "to find the installed ones")});
    if (is_file(folder / view_marker)) {
        return Error(fmt::format("{} is one of cudaenv's own views", folder),
                     {by_hand("give the toolkit's root, which `cudaenv list` shows")});
    }
    return Error(
        fmt::format("{} holds no CUDA toolkit", folder),
        {by_hand(fmt::format("give the folder that has bin and {}, or a conda or Python environment; cuDNN goes to "
                             "`cudaenv cudnn add`",
                             this_system.linked_folder))},
        {"there is no nvcc and no cudart whose version can be read, there or one folder down"});
}

std::vector<Toolkit> toolkits_meant_by(const Context& context, const Path& folder) {
    std::vector<Toolkit> toolkits;
    for (const auto& layout : layouts_at(folder, context.knowledge())) {
        if (const auto toolkit = recognise_toolkit(layout, context.knowledge())) toolkits.push_back(*toolkit);
    }
    // A conda prefix may hold wheels too, but it is the prefix that was named.
    if (!toolkits.empty() && is_same_file(toolkits.front().root, folder)) toolkits.resize(1);
    return toolkits;
}

// As in NVIDIA's CUDA folder, which holds v8.0 and v10.0. Another system's toolkit there is passed over.
std::vector<Toolkit> toolkits_below(const Context& context, const Path& folder) {
    std::vector<Toolkit> toolkits;
    for (const auto& inner : is_file(folder / view_marker) ? Paths() : find_paths(folder, "*")) {
        if (is_folder(inner)) append(toolkits, toolkits_meant_by(context, inner));
    }
    std::erase_if(toolkits, [](const Toolkit& toolkit) { return toolkit.platform != host_platform(); });
    return toolkits;
}

std::vector<Toolkit> toolkits_in(const Context& context, const Path& folder) {
    std::vector<Toolkit> toolkits = toolkits_meant_by(context, folder);
    if (toolkits.empty()) toolkits = toolkits_below(context, folder);
    if (toolkits.empty()) throw no_toolkit(folder);
    for (const auto& toolkit : toolkits) {
        if (toolkit.platform == host_platform()) continue;
        throw Error(fmt::format("the CUDA {} at {} is for {}, and this is {}", toolkit.version, toolkit.root,
                                toolkit.platform, host_platform()),
                    {by_hand("add it on a machine of that kind")});
    }
    return toolkits;
}

}  // namespace

Scan scan_machine(Context& context) {
    Scan scan;
    const auto toolkits = find_toolkits(context, Registered::included, scan.warnings);
    scan.new_companions = find_system_cudnn(context, {}, scan.warnings);
    {
        Transaction transaction(context.store());
        for (const auto& toolkit : toolkits) scan.toolkits.push_back(register_toolkit(transaction.catalog(), toolkit));
        std::erase_if(scan.new_companions,
                      [&](const Companion& build) { return !register_in_place(transaction.catalog(), build); });
        // A toolkit that was upgraded in place may have a new name.
        if (std::ranges::count(scan.toolkits, Outcome::changed, &Registration::outcome) > 0)
            transaction.discard_unused_views();
        transaction.commit();
    }
    for (const auto& registration : scan.toolkits) {
        if (registration.outcome == Outcome::changed) accept_toolkit_files(context.store(), registration.toolkit);
    }
    append(scan.new_companions, renew_pasted_cudnn(context, scan.toolkits));
    refresh_derived_files(context, [](const Toolkit& toolkit) { return !toolkit.from_site; });
    return scan;
}

std::vector<Registration> add_toolkits(Context& context, const AddRequest& request) {
    std::vector<Toolkit> toolkits;
    for (const auto& folder : request.folders) {
        for (const auto& found : toolkits_in(context, folder)) {
            const auto is_it = [&](const Toolkit& other) { return is_same_file(other.root, found.root); };
            if (std::ranges::none_of(toolkits, is_it)) toolkits.push_back(found);
        }
    }
    if (toolkits.size() > 1 && !request.name.empty()) {
        throw usage_error(
            fmt::format("{} {} {} toolkits, and --name fits one", join(to_strings(request.folders), " and "),
                        request.folders.size() == 1 ? "holds" : "hold", toolkits.size()),
            fmt::format("give one of them, such as {}", toolkits.front().root));
    }
    std::vector<Registration> added;
    {
        Transaction transaction(context.store());
        for (const auto& found : toolkits) {
            Toolkit& toolkit = added.emplace_back(register_toolkit(transaction.catalog(), found, request.name)).toolkit;
            toolkit.host_compiler = request.host_compiler.value_or(toolkit.host_compiler);
            *std::ranges::find(transaction.catalog().toolkits, toolkit.root, &Toolkit::root) = toolkit;
        }
        transaction.commit();
    }
    for (const auto& registration : added) accept_toolkit_files(context.store(), registration.toolkit);
    renew_pasted_cudnn(context, added);
    refresh_derived_files(context, [&](const Toolkit& toolkit) {
        return std::ranges::any_of(added, [&](const Registration& one) { return one.toolkit.root == toolkit.root; });
    });
    return added;
}

Toolkit toolkit_to_remove(const Context& context, const Spec& spec) {
    if (spec.kind == Spec::Kind::system || spec.kind == Spec::Kind::latest) {
        throw usage_error(fmt::format("'{}' cannot be removed", spec.text), "give a name from `cudaenv list`");
    }
    Toolkit best = *resolve(context.catalog(), {{spec}, Origin::argument}).toolkit;
    Strings names;
    for (const auto* toolkit : matching_toolkits(context.catalog(), spec)) {
        if (toolkit->from_site) continue;
        if (same_ignoring_case(toolkit->name, spec.text)) return *toolkit;
        names.push_back(toolkit->name);
        best = *toolkit;
    }
    if (names.size() > 1)
        throw Error(fmt::format("{} fits several toolkits", spec.text),
                    {by_hand("give one of their names: " + join(names, ", "))});
    if (names.empty())
        throw Error(fmt::format("CUDA {} belongs to the site", best.name),
                    {by_hand("only whoever keeps CUDAENV_SITE can remove it")});
    return best;
}

std::optional<DiskUse> remove_toolkit(Context& context, const Toolkit& toolkit) {
    const Paths views = views_that_need(context, toolkit);
    std::optional<DiskUse> freed;
    {
        Transaction transaction(context.store());
        transaction.catalog() = without(transaction.catalog(), toolkit);
        freed = transaction.discard(toolkit.root, views);
        if (!freed) note_forgotten(context.store(), toolkit);
        transaction.commit();
    }
    refresh_derived_files(context, [](const Toolkit&) { return false; });
    return freed;
}

}  // namespace cudaenv
