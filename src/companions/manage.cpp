#include "companions/manage.hpp"

#include "companions/tree.hpp"
#include "download/download.hpp"
#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "select/activation.hpp"
#include "select/unused_views.hpp"
#include "store/catalog_file.hpp"
#include "store/forgotten.hpp"
#include "store/transaction.hpp"
#include "store/view.hpp"

namespace cudaenv {
namespace {

using Outcome = AddedCompanion::Outcome;

// A build whose tree is ready in staging.
struct StagedBuild {
    CompanionBuild build;
    Path tree;
    BuildIdentity identity;
};

bool repair(const Context& context, const Companion& entry, const StagedBuild& staged, Kinship kinship) {
    if (kinship != Kinship::same && Inventory::recorded_in(entry.root).is_whole()) {
        warn(fmt::format("{} is registered already, from a download with other files, and stays as it is",
                         entry.title()),
             {by_running(entry.command_to("remove"), "to make room for this one")});
        return false;
    }
    replace_file(staged.tree / ownership_file, format_catalog({.companions = {entry}}, context.store()));
    if (!restore_files(context.store(), staged.tree, entry.root, kinship)) return false;
    const Path library = files_of(context.knowledge(), entry).library;
    if (library.empty() || checksum_of(library, "sha256") != staged.identity.checksum) return true;
    Inventory inventory = Inventory::recorded_in(entry.root);
    record_identity(entry.root, staged.identity);
    inventory.note(identity_file);
    inventory.save();
    return true;
}

AddedCompanion register_tree(const Context& context, Transaction& transaction, StagedBuild staged) {
    Companion& entry = staged.build.entry;
    const auto adopt = [&] {
        record_identity(staged.tree, staged.identity);
        return transaction.adopt(staged.tree, entry);
    };
    auto& entries = transaction.catalog().companions;
    const auto earlier =
        std::ranges::find_if(entries, [&](const Companion& other) { return other.is_same_build(entry); });
    if (earlier == entries.end()) return {adopt(), Outcome::added};

    const Kinship kinship = compare_builds(context, *earlier, staged.build, staged.identity);
    if (kinship == Kinship::other_minor) {
        entry.cuda = staged.identity.minor;
        return register_tree(context, transaction, std::move(staged));
    }
    const Path& root = earlier->root;
    const bool was_ours = earlier->is_isolated() && root.parent_path() == transaction.store().trees_of(entry.name);
    if (was_ours && is_folder(root)) {
        // In place, since builds have recorded this path. A tree that was moved behind a link is only completed too.
        return {*earlier, repair(context, *earlier, staged, kinship) ? Outcome::repaired : Outcome::unchanged};
    }
    // One that was registered where it lies gives way to the isolated copy, and keeps its files.
    entries.erase(earlier);
    return {adopt(), was_ours ? Outcome::repaired : Outcome::added};
}

std::vector<AddedCompanion> isolate(const Context& context, const CompanionKinds& kinds, const Paths& sources,
                                    const Version& cuda, bool are_original) {
    const Staging staging(context.store());
    const auto numbered = [&](const char* kind, std::size_t at) {
        return staging.folder() / fmt::format("{}-{}", kind, at);
    };

    std::vector<CompanionPart> parts;
    for (std::size_t at = 0; at < sources.size(); ++at)
        append(parts, read_parts(kinds, sources[at], numbered("source", at), are_original));
    std::vector<StagedBuild> builds;
    for (const auto& build : assemble_builds(context, parts, cuda)) {
        builds.push_back(
            {build, numbered("tree", builds.size()), {checksum_of(build.files.library, "sha256"), build.minor}});
        arrange_tree(build, builds.back().tree, staging.folder());
    }
    throw_if_interrupted();

    Transaction transaction(context.store());
    std::vector<AddedCompanion> added;
    added.reserve(builds.size());
    for (auto& build : builds) added.push_back(register_tree(context, transaction, std::move(build)));
    if (std::ranges::any_of(added, [](const AddedCompanion& one) { return one.outcome != Outcome::unchanged; }))
        transaction.commit();
    return added;
}

Error not_registered(const Catalog& catalog, const Companion& wanted) {
    const std::string version = wanted.version.empty() ? "" : " " + wanted.version.text();
    return Error(fmt::format("{}{}{} is not registered", wanted.name, version,
                             wanted.cuda.empty() ? "" : " for CUDA " + wanted.cuda.text()))
        .with_fact("registered", registered_builds(catalog, wanted.name));
}

std::optional<DiskUse> forget(const Store& store, const Companion& build, const Paths& going_views) {
    Transaction transaction(store);
    const auto is_it = [&](const Companion& other) { return other.is_same_entry(build); };
    if (std::erase_if(transaction.catalog().companions, is_it) == 0) throw not_registered(transaction.catalog(), build);
    const auto freed = transaction.discard(build.root, going_views);
    if (!build.is_isolated()) note_forgotten(store, build);
    transaction.commit();
    return freed;
}

}  // namespace

std::vector<AddedCompanion> add_companions(Context& context, const CompanionKinds& kinds, const Paths& sources,
                                           const Version& cuda, bool are_original) {
    for (const auto& source : sources) {
        if (is_file(source) || is_folder(source)) continue;
        throw Error(fmt::format("there is no archive or folder {}", source),
                    {by_hand("give the path of a download" + (kinds.size() == 1 ? ", from " + kinds[0].home : ""))});
    }
    context.catalog();  // a store that cannot be read is refused before the slow work
    auto added = isolate(context, kinds, sources, cuda, are_original);
    refresh_derived_files(context, [&](const Toolkit& toolkit) {
        return std::ranges::any_of(added, [&](const AddedCompanion& one) { return one.build.fits(toolkit.version); });
    });
    return added;
}

Companion companion_to_remove(const Catalog& catalog, const Companion& wanted) {
    std::vector<Companion> matches = catalog.companions;
    // File names carry a fourth field, which the header does not.
    std::erase_if(matches, [&](const Companion& build) {
        return !build.is(wanted.name) || !build.version.starts_with(wanted.version.first(3)) ||
               !can_agree(build.cuda, wanted.cuda);
    });
    if (matches.empty()) throw not_registered(catalog, wanted);
    if (std::ranges::all_of(matches, &Companion::from_site)) {
        throw Error(fmt::format("{} belongs to the site's store, which is read-only", matches.front().title()),
                    {by_hand("its administrator removes it, with CUDAENV_ROOT set to that store")});
    }
    std::erase_if(matches, std::mem_fn(&Companion::from_site));
    // A build for 12.2 alone may stand beside one of that version for all of 12.
    const std::vector<Companion> agreeing = matches;
    std::erase_if(matches, [&](const Companion& build) {
        return build.cuda != wanted.cuda && std::ranges::any_of(agreeing, [&](const Companion& other) {
                   return other.version == build.version && other.cuda == wanted.cuda;
               });
    });
    if (matches.size() == 1) return matches.front();
    Fixes commands;
    for (const auto& build : matches) commands.push_back(by_running(build.command_to("remove")));
    throw Error(fmt::format("{}{} matches {} builds", wanted.name,
                            wanted.version.empty() ? "" : " " + wanted.version.text(), matches.size()),
                commands);
}

std::optional<DiskUse> remove_companion(Context& context, const Companion& build) {
    const auto freed = forget(context.store(), build, views_that_need(context, build));
    refresh_derived_files(context, [&](const Toolkit& toolkit) { return build.fits(toolkit.version); });
    remove_views(context.store(), unused_views(context, build));
    return freed;
}

}  // namespace cudaenv
