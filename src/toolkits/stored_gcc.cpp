#include "toolkits/stored_gcc.hpp"

#include <set>

#include "select/activation.hpp"
#include "store/transaction.hpp"

namespace cudaenv {
namespace {

// For a folder that has none yet, it goes by conda's records. The marker is written after the last of their files.
Inventory inventory_of_gcc(const Path& folder) {
    const auto finished = stamp_of(folder / compiler_marker).modified;
    const Path top = real_path(folder);
    std::set<Path> listed{top / compiler_marker, top / compiler_claim, below(top, "conda-meta/history")};
    for (const auto& record : find_paths(top, "conda-meta/*.json")) {
        if (stamp_of(record).modified > finished) continue;
        listed.insert(record);
        for (const auto& place : parse_json(read_file(record).value_or("{}"), record.string()).texts("files")) {
            const Path file = below(top, place);
            listed.insert(real_path(file.parent_path()) / file.filename());
        }
    }
    return Inventory::of(folder, [&](const std::string& place) {
        const Path file = below(top, place);
        return listed.contains(file) && (is_link(file) || stamp_of(file).modified <= finished);
    });
}

}  // namespace

void record_files_of_gcc(const Path& folder) {
    remove_tree(folder / inventory_file);
    inventory_of_gcc(folder).save();
}

StoredGcc gcc_to_remove(const Context& context, const std::string& typed) {
    const auto version = parse_labelled_version(replace_all(typed, "=", "-"), "gcc");
    Strings stored;
    std::vector<StoredGcc> matches;
    for (const auto& gcc : stored_compilers(context.store())) {
        if (name_of(gcc.folder) == typed) return gcc;
        stored.push_back(name_of(gcc.folder));
        if (version && gcc.version.starts_with(*version)) matches.push_back(gcc);
    }
    if (matches.size() == 1) return matches.front();
    throw Error(matches.empty() ? fmt::format("cudaenv has installed no GCC {}", typed)
                                : fmt::format("{} fits several compilers", typed),
                stored.empty() ? Fixes() : Fixes{by_hand("give one of these: " + join(stored, ", "))});
}

DiskUse remove_gcc(Context& context, const StoredGcc& gcc) {
    DiskUse freed;
    Strings served;
    {
        Transaction transaction(context.store());
        const Strings foreign = is_link(gcc.folder) ? Strings() : inventory_of_gcc(gcc.folder).foreign_places();
        for (auto& toolkit : transaction.catalog().toolkits) {
            if (!is_within(toolkit.host_compiler, gcc.folder)) continue;
            toolkit.host_compiler.clear();
            served.push_back(toolkit.name);
        }
        transaction.commit();
        set_aside(context.store(), gcc.folder, foreign);
        freed = disk_use({gcc.folder});
        const Staging bin(context.store());
        move_path(gcc.folder, bin.folder() / "compiler");
    }
    refresh_derived_files(context, [&](const Toolkit& toolkit) { return holds(served, toolkit.name); });
    return freed;
}

}  // namespace cudaenv
