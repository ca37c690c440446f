#include "toolkits/manage.hpp"

#include "companions/builds.hpp"
#include "core/applied.hpp"

#include "discover/recognise.hpp"
#include "discover/search.hpp"
#include "platform/files.hpp"
#include "select/activation.hpp"
#include "store/transaction.hpp"
#include "store/view.hpp"

namespace cudaenv {
namespace {

using Outcome = Registration::Outcome;

// Best first, since the first of a version gets the plain name.
std::vector<Toolkit> find_toolkits(const Context& context, Problems& warnings) {
    auto layouts = search_toolkits(context.surroundings(), without_plan(context.variables()), context.knowledge());
    for (const auto& known : context.catalog().toolkits) {
        const auto layout = read_layout(known.root, context.knowledge());
        if (layout && !known.from_site) layouts.insert(layouts.begin(), *layout);
    }
    std::vector<Toolkit> found;
    for (const auto& layout : layouts) {
        const auto is_this = [&](const Toolkit& other) { return is_same_file(other.root, layout.root); };
        const auto is_the_sites = [&](const Toolkit& other) { return other.from_site && is_this(other); };
        if (std::ranges::any_of(found, is_this) || std::ranges::any_of(context.catalog().toolkits, is_the_sites))
            continue;
        try {
            require_usable_path(layout.root);
            auto toolkit = recognise_toolkit(layout, context.knowledge());
            if (!toolkit || toolkit->platform != host_platform()) continue;
            toolkit->in_environment = layout.is_environment();
            found.push_back(*toolkit);
        } catch (const Error& error) {
            warnings.push_back({fmt::format("{} is left out: {}", layout.root, error.what())});
        }
    }
    std::ranges::stable_sort(found, std::greater(), &Toolkit::completeness);
    std::ranges::stable_sort(found, {}, [](const Toolkit& toolkit) {
        return std::tuple(toolkit.version, !toolkit.can_build(), toolkit.in_environment);
    });
    return found;
}

std::vector<Companion> find_system_cudnn(const Context& context, Problems& warnings) {
    std::vector<Companion> found;
    for (auto& cudnn : system_cudnn_places(context.variables())) {
        const CompanionFiles files = find_cudnn_files(folders_of(cudnn));
        if (files.library.empty() || files.version().size() < 3) continue;
        cudnn.version = files.version().first(3);
        cudnn.cuda = cudnn.cuda.empty() ? read_build_cuda(context, cudnn_kind(), files, {}).cuda
                                        : cudnn_kind().cuda_key(cudnn.version, cudnn.cuda);
        const auto known = known_cuda_builds(context.knowledge(), cudnn_name, cudnn.version);
        if (cudnn.cuda.empty() && known.size() == 1) cudnn.cuda = known.front();
        cudnn.platform = host_platform();
        if (cudnn.cuda.empty()) {
            warnings.push_back(
                {fmt::format("cannot tell which CUDA the cuDNN {} in {} is for", cudnn.version, cudnn.root),
                 {by_running(fmt::format("cudaenv cudnn add {} --cuda VERSION", as_typed(cudnn.root)),
                             "to register it")}});
        } else {
            found.push_back(cudnn);
        }
    }
    return found;
}

bool register_in_place(Catalog& catalog, const Companion& cudnn) {
    const auto same_build = [&](const Companion& known) { return known.is_same_build(cudnn); };
    std::erase_if(catalog.companions, [&](const Companion& known) {
        return known.root == cudnn.root && known.folders == cudnn.folders && !same_build(known);
    });
    if (std::ranges::any_of(catalog.companions, same_build)) return false;
    catalog.companions.push_back(cudnn);
    return true;
}

Error no_toolkit(const Path& folder) {
    if (!is_present(folder))
        return Error(fmt::format("there is no folder {}", folder),
                     {by_running("cudaenv scan", "to find the installed ones")});
    if (is_file(folder / view_marker)) {
        return Error(fmt::format("{} is one of cudaenv's own views", folder),
                     {by_hand("give the toolkit's root, which `cudaenv list` shows")});
    }
    return Error(fmt::format("{} holds no CUDA toolkit", folder),
                 {by_hand("give the folder that has bin and lib64, or a conda or Python environment; cuDNN goes to "
                          "`cudaenv cudnn add`")},
                 {"there is no nvcc and no cudart there whose version can be read"});
}

std::vector<Toolkit> toolkits_in(const Context& context, const Path& folder) {
    std::vector<Toolkit> toolkits;
    for (const auto& layout : layouts_at(folder, context.knowledge())) {
        if (const auto toolkit = recognise_toolkit(layout, context.knowledge())) toolkits.push_back(*toolkit);
    }
    if (toolkits.empty()) throw no_toolkit(folder);
    // A conda prefix may hold wheels too, but it is the prefix that was named.
    if (is_same_file(toolkits.front().root, folder)) toolkits.resize(1);
    for (const auto& toolkit : toolkits) {
        if (toolkit.platform == host_platform()) continue;
        throw Error(fmt::format("the CUDA {} at {} is for {}, and this is {}", toolkit.version, toolkit.root,
                                toolkit.platform, host_platform()),
                    {by_hand("add it on a machine of that kind")});
    }
    return toolkits;
}

Toolkit the_one_meant(const Context& context, const Spec& spec) {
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

}  // namespace

Scan scan_machine(Context& context) {
    Scan scan;
    const auto toolkits = find_toolkits(context, scan.warnings);
    scan.new_companions = find_system_cudnn(context, scan.warnings);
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
    refresh_derived_files(context, [](const Toolkit& toolkit) { return !toolkit.from_site; });
    return scan;
}

std::vector<Registration> add_toolkits(Context& context, const AddRequest& request) {
    const auto toolkits = toolkits_in(context, request.folder);
    if (toolkits.size() > 1 && !request.name.empty()) {
        throw usage_error(fmt::format("{} holds {} toolkits, and --name fits one", request.folder, toolkits.size()),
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
    refresh_derived_files(context, [&](const Toolkit& toolkit) {
        return std::ranges::any_of(added, [&](const Registration& one) { return one.toolkit.root == toolkit.root; });
    });
    return added;
}

RemovedToolkit remove_toolkit(Context& context, const Spec& spec) {
    RemovedToolkit removed{the_one_meant(context, spec)};
    {
        Transaction transaction(context.store());
        std::erase_if(transaction.catalog().toolkits, [&](const Toolkit& entry) {
            return entry.name == removed.toolkit.name && entry.platform == removed.toolkit.platform;
        });
        removed.freed = transaction.discard(removed.toolkit.root);
        transaction.commit();
    }
    refresh_derived_files(context, [](const Toolkit&) { return false; });
    return removed;
}

}  // namespace cudaenv
