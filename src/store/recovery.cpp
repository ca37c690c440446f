#include "store/recovery.hpp"

#include "platform/files.hpp"
#include "store/catalog_file.hpp"
#include "store/transaction.hpp"

namespace cudaenv {
namespace {

std::optional<Catalog> catalog_in(const Path& file, const Store& store) {
    const auto bytes = read_file(file);
    try {
        return bytes ? std::optional(parse_catalog(*bytes, store)) : std::nullopt;
    } catch (const Error&) {
        if (has_newer_format(*bytes)) throw;
        return std::nullopt;
    }
}

void restore_registry(const Store& store, Strings& done) {
    const File lock = lock_store(store);
    if (catalog_in(store.registry(), store)) return;
    const auto last_good = catalog_in(last_good_registry(store), store);
    if (is_file(store.registry())) {
        const Path kept = fmt::format("{}.damaged-{}", store.registry(), random_name().substr(0, 6));
        copy_regular_file(store.registry(), kept);
        flush_file(kept);
        done.push_back(fmt::format("Kept the damaged file as {}", kept));
    }
    replace_file(store.registry(), format_catalog(last_good.value_or(Catalog()), store));
    done.emplace_back(last_good ? "Restored registry.toml as cudaenv last wrote it"
                                : "Started a new registry.toml; `cudaenv scan` finds the installed toolkits again");
}

template <class Entry, class Same>
bool add_if_absent(std::vector<Entry>& entries, Entry entry, const Path& tree, Same same) {
    entry.root = tree;
    const auto clashes = [&](const Entry& known) {
        return known.root == tree || (known.platform == entry.platform && same(known, entry));
    };
    if (std::ranges::any_of(entries, clashes)) return false;
    entries.push_back(std::move(entry));
    return true;
}

bool register_tree(Catalog& catalog, const Catalog& own_entry, const Path& tree) {
    if (!own_entry.toolkits.empty()) {
        return add_if_absent(catalog.toolkits, own_entry.toolkits.front(), tree,
                             [](const Toolkit& a, const Toolkit& b) { return a.name == b.name; });
    }
    const auto same_build = std::mem_fn(&Companion::is_same_build);
    return !own_entry.companions.empty() &&
           add_if_absent(catalog.companions, own_entry.companions.front(), tree, same_build);
}

}  // namespace

Strings recover_catalog(const Store& store) {
    Strings done;
    restore_registry(store, done);
    Transaction transaction(store);
    for (const auto& tree : unpacked_trees(store)) {
        const auto own_entry = catalog_in(tree / ownership_file, store);
        if (own_entry && register_tree(transaction.catalog(), *own_entry, tree))
            done.push_back(fmt::format("Registered {} again", tree));
    }
    transaction.commit();
    return done;
}

}  // namespace cudaenv
