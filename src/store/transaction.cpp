#include "store/transaction.hpp"

#include <boost/filesystem/operations.hpp>

#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "store/catalog_file.hpp"
#include "store/upgrade.hpp"
#include "store/view.hpp"

namespace cudaenv {
namespace {

// Inside a tree: what is on its way into it.
constexpr const char* additions_folder = ".cudaenv-additions";
constexpr const char* replacements_folder = ".cudaenv-replacements";

bool is_journal(const Store& store, const Path& file) {
    constexpr std::uint64_t longest = 1 << 20;
    if (is_link(file) || !is_file(file) || stamp_of(file).size > longest) return false;
    try {
        return std::ranges::all_of(split_lines(read_file(file).value_or("")), [&](const std::string& line) {
            return line.empty() || holds(store.tree_folders(), below(store.root, line).parent_path());
        });
    } catch (const Error&) {
        return false;
    }
}

// Lists the trees that are on their way in or out, or are being added to. Whichever of them registry.toml does not
// hold is debris. Even an empty one means that views may have been left behind.
Path journal_of(const Store& store) {
    const Path usual = store.root / "journal";
    const Path spare = store.root / ".cudaenv-journal";
    // The store may be a folder in which the user has something of the usual name.
    return is_present(spare) || (is_present(usual) && !is_journal(store, usual)) ? spare : usual;
}

bool is_registered(const Catalog& catalog, const Path& tree) {
    const auto inside = [&, real = real_path(tree)](const auto& entry) {
        return is_within(real_path(entry.root), real);
    };
    return std::ranges::any_of(catalog.toolkits, inside) || std::ranges::any_of(catalog.companions, inside);
}

Path writers_lock_of(const Store& store) {
    return store.root / "registry.lock";
}

void remove_orphaned_views(const Store& store, const Catalog& catalog) {
    std::map<std::string, Paths> orphans;
    for (const auto& view : views_in(store)) {
        const std::string name = name_of(view.parent_path());
        // A site's have '@' in that name.
        if (is_valid_name(name) && std::ranges::count(catalog.toolkits, name, &Toolkit::name) == 0)
            orphans[name].push_back(view);
    }
    for (const auto& [name, views] : orphans) {
        try {
            remove_views(store, views);
        } catch (const Error& error) {
            warn(error.problem());
        }
    }
}

void finish_additions(const Path& tree) {
    for (const bool replaces : {false, true}) {
        const Path additions = tree / (replaces ? replacements_folder : additions_folder);
        if (!is_real_folder(additions)) continue;
        // New files come first, so that a link never leads to one that is still on its way.
        merge_tree(additions, tree);
        const auto is_plain_file = [](const Path& path) { return is_file(path) && !is_link(path); };
        Paths rest = find_paths(additions, "*");
        std::erase_if(rest,
                      [&](const Path& file) { return !is_plain_file(file) || !is_plain_file(tree / file.filename()); });
        if (replaces) walk_tree(additions, [&](const Path& file) { add_once(rest, file); });
        for (const auto& file : rest) {
            const Path target = tree / file.lexically_relative(additions);
            if (name_of(file) != ownership_file && !is_folder(target)) move_path(file, target);
        }
        remove_tree(additions);
    }
}

void delete_tree(const Store& store, const Path& tree) {
    // The ownership file goes last, so that a kill here leaves a tree that is still known to be ours.
    for (const auto& name : list_folder(tree)) {
        if (name != ownership_file) remove_tree(tree / name);
    }
    const Staging bin(store);
    move_path(tree, bin.folder() / "tree");
}

// The caller holds the lock.
void settle_journal(const Store& store) {
    const Path file = journal_of(store);
    const auto journal = read_file(file);
    if (!journal) return;
    const Catalog committed = read_catalog(store);
    for (const auto& line : split_lines(*journal)) {
        const Path tree = below(store.root, line);
        if (!is_unpacked_by_cudaenv(store, tree)) continue;
        if (is_registered(committed, tree)) {
            finish_additions(tree);
        } else {
            delete_tree(store, tree);
        }
    }
    remove_orphaned_views(store, committed);
    remove_unused_copies(store);
    remove_tree(file);
}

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
    return !own_entry.companions.empty() && add_if_absent(catalog.companions, own_entry.companions.front(), tree,
                                                          std::mem_fn(&Companion::is_same_build));
}

}  // namespace

File lock_store(const Store& store) {
    make_folders(store.root);
    return wait_for_lock(writers_lock_of(store));
}

void clear_debris(const Store& store) {
    clear_abandoned_staging(store);
    for (const auto& folder :
         {store.root, store.shims(), store.selection_cache(), store.index_cache(), store.download_locks()})
        clear_abandoned_temporaries(folder);
    if (!is_file(journal_of(store))) return;
    try {
        File lock = File::open_to_append(writers_lock_of(store));
        // With no locks the journal may be a running writer's, so it is left to the next one.
        if (lock.try_lock() && lock.locks_work()) settle_journal(store);
    } catch (const Error&) {
        return;
    }
}

bool is_unpacked_by_cudaenv(const Store& store, const Path& root) {
    const Path parent = root.parent_path();
    return holds(store.tree_folders(), parent) && is_valid_name(name_of(root)) && !is_link(parent) && !is_link(root) &&
           is_file(root / ownership_file);
}

Paths unpacked_trees(const Store& store) {
    Paths trees;
    for (const auto& folder : store.tree_folders()) append(trees, find_paths(folder, "*"));
    std::erase_if(trees, [&](const Path& tree) { return !is_unpacked_by_cudaenv(store, tree); });
    return trees;
}

void mark_as_unpacked(const Store& store, const Path& root, const Catalog& entry) {
    replace_file(root / ownership_file, format_catalog(entry, store));
    Inventory inventory = Inventory::recorded_in(root);
    for (const auto& place : places_in(root)) inventory.note(place);
    inventory.save();
}

Transaction::Transaction(Store store)
    : store_(std::move(store)), lock_(lock_store(store_)), catalog_(read_catalog(store_)) {
    settle_journal(store_);
    upgrade_trees(store_);
}

Transaction::~Transaction() {
    try {
        settle_journal(store_);
    } catch (const std::exception& problem) {
        warn(problem.what(), {}, {"the next change of the store will try again"});
    }
}

void Transaction::note_in_journal(const Path& tree) {
    File journal = File::open_to_append(journal_of(store_));
    journal.write(tree.lexically_relative(store_.root).generic_string() + "\n");
    journal.flush();
}

void Transaction::move_in(const Path& staged, const Path& wanted, const std::function<Catalog(const Path&)>& entry_at) {
    // What lies in the way is another platform's tree, or not ours to delete.
    Path target = wanted;
    for (int number = 2; is_present(target); ++number) target = fmt::format("{}-{}", wanted, number);
    mark_as_unpacked(store_, staged, entry_at(target));
    make_folders(target.parent_path());
    note_in_journal(target);
    move_path(staged, target);
    flush_folder(target.parent_path());
}

Toolkit Transaction::adopt(const Path& staged, Toolkit toolkit) {
    move_in(staged, store_.toolkits() / toolkit.name, [&](const Path& target) {
        toolkit.root = target;
        return Catalog{.toolkits = {toolkit}};
    });
    return catalog_.toolkits.emplace_back(std::move(toolkit));
}

Companion Transaction::adopt(const Path& staged, Companion build) {
    const std::string lead = is_cudnn(build.name) ? "" : lower(build.name) + "-";
    move_in(staged, store_.trees_of(build.name) / fmt::format("{}{}-cuda{}", lead, build.version, build.cuda),
            [&](const Path& target) {
                build.root = target;
                return Catalog{.companions = {build}};
            });
    return catalog_.companions.emplace_back(std::move(build));
}

void Transaction::join_tree(const Path& root, const Path& staged, bool replaces) {
    const Path additions = root / (replaces ? replacements_folder : additions_folder);
    remove_tree(additions);
    Inventory inventory = Inventory::recorded_in(root);
    // Nothing is written through a link that leads out of the tree, so a folder takes its place.
    Strings in_the_way = inventory.foreign_places();
    std::erase_if(in_the_way, [&](const std::string& place) {
        const Path link = below(root, place);
        const bool leads_inside = is_folder(link) && is_within(real_path(link), real_path(root));
        return !is_link(link) || leads_inside || !is_real_folder(below(staged, place));
    });
    set_aside(store_, root, std::exchange(in_the_way, {}));
    for (const auto& place : places_in(staged)) {
        const Path target = below(root, place);
        if (!replaces && is_present(target) && contains(place, "/")) continue;
        // It may arrive through a link, such as lib64.
        const Path file = boost::filesystem::weakly_canonical(target.parent_path()) / target.filename();
        const std::string real_place = file.lexically_relative(real_path(root)).generic_string();
        if (place != ownership_file && is_present(file) && is_within(file, real_path(root)) &&
            !inventory.is_ours(real_place))
            in_the_way.push_back(real_place);
        inventory.note(real_place, below(staged, place));
    }
    set_aside(store_, root, in_the_way);
    inventory.save_in(staged);
    note_in_journal(root);
    move_path(staged, additions);
    flush_folder(root);
    finish_additions(root);
}

void Transaction::discard_unused_views() {
    File::open_to_append(journal_of(store_)).flush();
}

std::optional<DiskUse> Transaction::discard(const Path& root, const Paths& going_views) {
    discard_unused_views();
    if (!is_unpacked_by_cudaenv(store_, root) || is_registered(catalog_, root)) return std::nullopt;
    Strings foreign = Inventory::recorded_in(root).foreign_places();
    std::erase(foreign, ownership_file);
    set_aside(store_, root, foreign);
    note_in_journal(root);
    return use_with_views(root, going_views);
}

void Transaction::commit() {
    const std::string text = format_catalog(catalog_, store_);
    replace_file(store_.registry(), text);
    // The change is made, so a failure here is not one of the command.
    try {
        replace_file(last_good_registry(store_), text);
    } catch (const Error& error) {
        warn(error.what());
    }
    settle_journal(store_);
}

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
