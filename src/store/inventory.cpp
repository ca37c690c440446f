#include "store/inventory.hpp"

#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "util/records.hpp"

namespace cudaenv {
namespace {

// The first record is the folder's own identity. The others: place, link, size, time of change, identity.
constexpr std::size_t entry_fields = 5;

std::string identity_of(const Path& path) {
    return std::to_string(stamp_of(path).identity);
}

// Archives and image layers keep whole seconds.
bool is_same_time(std::string_view then, std::string_view now) {
    return then == now || (now.ends_with(".0") && before(then, ".") == before(now, "."));
}

}  // namespace

Inventory Inventory::recorded_in(const Path& folder) {
    Inventory inventory(folder);
    const Records records = unpack_records(read_file(folder / inventory_file).value_or(""));
    inventory.is_copy_ = !records.empty() && records.front() != Strings{identity_of(folder)};
    for (const auto& fields : records) {
        if (fields.size() >= entry_fields) inventory.entries_[fields[0]] = {fields[1], fields[2], fields[3], fields[4]};
    }
    return inventory;
}

Inventory Inventory::of(const Path& folder, const Test& is_ours) {
    Inventory inventory = recorded_in(folder);
    if (!inventory.entries_.empty()) return inventory;
    for (const auto& place : places_in(folder)) {
        if (is_ours(place)) inventory.note(place);
    }
    return inventory;
}

Inventory::Entry Inventory::entry_of(const Path& path) {
    const Path link = is_link(path) ? read_link(path) : Path();
    if ((!link.empty() && link.is_relative()) || !is_file(path)) return {link.string()};
    const FileStamp stamp = stamp_of(path);
    const auto seconds = std::chrono::floor<std::chrono::seconds>(stamp.modified);
    return {.link = link.string(),
            .size = std::to_string(stamp.size),
            .modified = fmt::format("{}.{}", seconds.time_since_epoch().count(), (stamp.modified - seconds).count()),
            .identity = std::to_string(stamp.identity)};
}

bool Inventory::was_written_to(const Entry& then, const Entry& now) const {
    return then.size != now.size || (!is_copy_ && !is_same_time(then.modified, now.modified));
}

bool Inventory::is_ours(const std::string& place) const {
    const auto then = entries_.find(place);
    if (then == entries_.end()) return false;
    const Entry now = entry_now(place);
    return now.link == then->second.link && (!now.link.empty() || !was_written_to(then->second, now));
}

bool Inventory::is_whole() const {
    return std::ranges::all_of(entries_, [&](const auto& entry) { return is_ours(entry.first); });
}

Strings Inventory::foreign_places() const {
    Strings places = places_in(folder_);
    std::erase_if(places, [&](const std::string& place) { return is_ours(place); });
    return places;
}

Strings Inventory::overwritten_places() const {
    Strings places;
    for (const auto& [place, then] : entries_) {
        const Entry now = entry_now(place);
        // A package manager replaces a file, and `cp` writes into it.
        const bool is_same = now.link == then.link && (then.link.empty() || now.identity == then.identity);
        if (is_same && !now.size.empty() && was_written_to(then, now)) places.push_back(place);
    }
    return places;
}

void Inventory::keep_only(const Test& wanted) {
    std::erase_if(entries_, [&](const auto& entry) { return !wanted(entry.first); });
}

void Inventory::save_in(const Path& folder) const {
    // A copy stays marked as one, since the times of its older entries are not its files'.
    Records records{{is_copy_ ? "" : identity_of(folder_)}};
    for (const auto& [place, entry] : entries_)
        records.push_back({place, entry.link, entry.size, entry.modified, entry.identity});
    const std::string text = pack_records(records);
    if (read_file(folder / inventory_file) != text) replace_file(folder / inventory_file, text);
}

Strings places_in(const Path& folder) {
    Strings places;
    const std::size_t start = (folder / "x").size() - 1;
    walk_tree(folder, [&](const Path& path) {
        std::string place = Path(path.native().substr(start)).generic_string();
        if (place != inventory_file && !is_temporary_name(place)) places.push_back(std::move(place));
    });
    return places;
}

void set_aside(const Store& store, const Path& folder, const Strings& places) {
    if (places.empty()) return;
    const Path usual = store.set_aside() / folder.lexically_relative(store.root);
    Path shelter = usual;
    for (int number = 2; is_present(shelter); ++number) shelter = fmt::format("{}-{}", usual, number);
    for (const auto& place : places) {
        make_folders(below(shelter, place).parent_path());
        // Another process may have been quicker.
        if (is_present(below(folder, place))) move_path(below(folder, place), below(shelter, place));
    }
    warn(fmt::format("cudaenv did not put {}{} into {}", places.front(),
                     places.size() == 1 ? "" : fmt::format(" and {} more", places.size() - 1), folder),
         {}, {fmt::format("nothing is lost: see {}", shelter)});
}

}  // namespace cudaenv
