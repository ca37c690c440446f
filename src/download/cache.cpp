#include "download/cache.hpp"

#include "download/digest.hpp"
#include "platform/files.hpp"
#include "store/staging.hpp"

namespace cudaenv {
namespace {

// safe_name() never gives this.
constexpr const char* partial_name = "~partial";

Path downloads_in(const Store& store) {
    return store.cache() / "downloads";
}

// Lock files lie apart and are never deleted: a process that had one open would lock a file that nobody else sees.
Path lock_of_entry(const Path& folder) {
    return folder.parent_path().parent_path() / "download-locks" / folder.filename();
}

std::optional<File> try_lock_entry(const Path& folder) {
    make_folders(lock_of_entry(folder).parent_path());
    File lock = File::open_to_append(lock_of_entry(folder));
    if (!lock.try_lock()) return std::nullopt;
    return lock;
}

// Holds the name of the whole file, since people unpack a download where it lies. It is not inside the entry, where
// an earlier release would take it for the download.
Path receipt_of_entry(const Path& folder) {
    return lock_of_entry(folder).string() + ".name";
}

std::optional<Path> finished_in(const Path& folder) {
    Strings names = list_folder(folder);
    std::erase_if(names, [&](const std::string& name) { return name == partial_name || !is_file(folder / name); });
    if (const auto noted = read_file(receipt_of_entry(folder)))
        std::erase_if(names, [&](const std::string& name) { return name != *noted; });
    return names.size() == 1 ? std::optional(folder / names.front()) : std::nullopt;
}

std::uint64_t size_of_entry(const Path& folder) {
    return stamp_of(finished_in(folder).value_or(folder / partial_name)).size;
}

void discard_entry(const Path& folder) {
    if (const auto file = finished_in(folder)) remove_tree(*file);
    remove_tree(folder / partial_name);
    if (!list_folder(folder).empty()) return replace_file(receipt_of_entry(folder), "", Durability::cached);
    remove_tree(folder);
    remove_tree(receipt_of_entry(folder));
}

bool is_entry_key(std::string_view name) {
    const std::string_view kind = before(name, "-");
    return holds(Strings{"sha256", "md5", "address"}, kind) &&
           is_hexadecimal(after(name, "-"), kind == "md5" ? 32 : 64);
}

std::string key_of(const Download& download, const std::string& address) {
    const auto& [kind, hex] = download.checksum;
    if (kind.empty() && hex.empty()) {
        Digest digest(Digest::Kind::sha256);
        digest.add(address);
        return "address-" + finish_as_hex(digest);
    }
    const std::size_t digits = digest_kind(kind) == Digest::Kind::md5 ? 32 : 64;
    if (!is_hexadecimal(hex, digits)) {
        throw Error(fmt::format("the {} checksum of {} is malformed", kind, download.file_name()), {},
                    {fmt::format("'{}' should be {} hexadecimal digits", hex, digits)});
    }
    return kind + "-" + hex;
}

std::string safe_name(std::string name) {
    const auto is_odd = [](char c) { return !is_letter(c) && !is_digit(c) && c != '.' && c != '-' && c != '+'; };
    std::replace_if(name.begin(), name.end(), is_odd, '_');
    return name.empty() || name.ends_with('.') ? name + "_" : name;
}

}  // namespace

CacheEntry::CacheEntry(const Store& store, const Download& download, const std::string& address)
    : folder_(downloads_in(store) / key_of(download, address)), file_name_(safe_name(download.file_name())) {}

std::optional<File> CacheEntry::try_lock() const {
    return try_lock_entry(folder_);
}

std::optional<Path> CacheEntry::finished() const {
    return finished_in(folder_);
}

Path CacheEntry::partial() const {
    return folder_ / partial_name;
}

std::uint64_t CacheEntry::size() const {
    return size_of_entry(folder_);
}

Path CacheEntry::finish() const {
    replace_file(receipt_of_entry(folder_), file_name_, Durability::cached);
    move_path(partial(), folder_ / file_name_);
    return folder_ / file_name_;
}

void CacheEntry::discard() const {
    discard_entry(folder_);
}

CleanedCache clean_download_cache(const Store& store, bool only_count) {
    CleanedCache cleaned;
    for (const auto& name : list_folder(downloads_in(store))) {
        // The folder may be a link to a larger disk, with other things on it.
        const Path entry = downloads_in(store) / name;
        if (!is_entry_key(name) || is_link(entry) || !is_folder(entry)) continue;
        const auto lock = try_lock_entry(entry);
        const bool is_free = lock && (lock->locks_work() || stamp_of(entry).changed < std::chrono::system_clock::now() -
                                                                                          patience_without_locks);
        (is_free ? cleaned.freed : cleaned.in_use) += size_of_entry(entry);
        if (is_free && !only_count) discard_entry(entry);
    }
    return cleaned;
}

}  // namespace cudaenv
