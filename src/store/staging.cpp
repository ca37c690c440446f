#include "store/staging.hpp"

#include <thread>

#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "platform/temporaries.hpp"

namespace cudaenv {
namespace {

// In a staging folder: the path of another folder in which its process makes temporary files.
constexpr const char* other_folder_note = "temporaries-in";

Path lock_of(const Path& folder) {
    return folder.string() + ".lock";
}

// As own_random_name() gives it.
bool is_staging_name(const std::string& name) {
    const Strings parts = split(name, '-');
    return parts.size() == 3 && is_hexadecimal(parts[0], 6) && parse_number(parts[1]) && is_hexadecimal(parts[2], 8);
}

void merge_below(const Path& from, const Path& into, const Path& root, Paths& links) {
    make_folders(into);
    for (const auto& name : list_folder(from)) {
        const Path source = from / name;
        const Path target = into / name;
        if (is_real_folder(source)) {
            if (is_link(target) && (!is_folder(target) || !is_within(real_path(target), root))) remove_tree(target);
            merge_below(source, target, root, links);
        } else if (!is_present(target)) {
            if (is_link(source)) links.push_back(target);
            move_path(source, target);
        }
    }
}

}  // namespace

Staging::Staging(const Store& store) {
    make_folders(store.staging());
    // A sweep can take a new lock file away before it is locked, so see that ours is still there.
    while (folder_.empty() || !is_file(lock_of(folder_))) {
        folder_ = store.staging() / own_random_name();
        lock_ = wait_for_lock(lock_of(folder_));
    }
    make_folders(folder_);
}

Staging::~Staging() {
    remove_tree_quietly(folder_);
    lock_.reset();
    remove_tree_quietly(lock_of(folder_));
}

void with_temporaries_in(const Store& store, const Path& folder, const std::function<void()>& work) {
    std::optional<Staging> staging;
    try {
        if (is_folder(store.root))
            File::create(staging.emplace(store).folder() / other_folder_note).write(folder.string());
    } catch (const Error&) {
        throw_if_interrupted();  // otherwise the store is read-only, which must not stop the work
    }
    work();
}

void clear_abandoned_staging(const Store& store) {
    if (is_link(store.staging())) return;
    for (const auto& lock : find_paths(store.staging(), "*.lock")) {
        if (is_link(lock) || !is_staging_name(lock.stem().string())) continue;
        try {
            File file = File::open_to_append(lock);
            if (!file.try_lock() ||
                (!file.locks_work() && !has_maker_ended(lock.stem().string(), lock, patience_without_locks)))
                continue;
            const Path folder = store.staging() / lock.stem();
            if (const auto other = read_file(folder / other_folder_note)) clear_abandoned_temporaries(*other);
            remove_tree_quietly(folder);
            remove_tree_quietly(lock);
        } catch (const Error&) {
            continue;  // its owner is deleting it this moment, or it is another user's
        }
    }
}

File wait_for_lock(const Path& file) {
    using namespace std::chrono_literals;
    File lock = File::open_to_append(file);
    for (auto waited = 0ms; !lock.try_lock(); waited += 5ms) {
        throw_if_interrupted();
        if (waited == 5s) tell(fmt::format("waiting for another cudaenv, which holds {}", file));
        std::this_thread::sleep_for(5ms);
    }
    return lock;
}

void merge_tree(const Path& from, const Path& into) {
    make_folders(into);
    const Path root = real_path(into);
    Paths links;
    merge_below(from, root, root, links);
    // A link that stayed inside its archive can lead out once the archive's top folder is gone.
    for (const auto& link : links) {
        const Path target = real_path(link.parent_path()) / read_link(link);
        if (!is_within(real_path(target), root)) remove_tree(link);
    }
}

}  // namespace cudaenv
