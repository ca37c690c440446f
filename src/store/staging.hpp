#pragma once

#include <chrono>
#include <functional>

#include "platform/files.hpp"
#include "store/store.hpp"

namespace cudaenv {

// Where no lock can tell, what another machine's process may be using is left alone this long.
inline constexpr std::chrono::minutes patience_without_locks = std::chrono::days(7);

// A private folder on the store's own disk, to build in before a rename. It is deleted with this object or, when the
// process is killed, by the next command.
class Staging {
public:
    explicit Staging(const Store& store);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    const Path& folder() const { return folder_; }

private:
    Path folder_;
    std::optional<File> lock_;
};

// Runs `work`, which makes temporary files in a folder outside the store. After a kill they are deleted with the
// staging folders, if there is a store to note that in.
void with_temporaries_in(const Store& store, const Path& folder, const std::function<void()>& work);

// Deletes what killed processes left there.
void clear_abandoned_staging(const Store& store);

// Waits for an operating-system lock on this file, and holds it for as long as the result lives.
File wait_for_lock(const Path& file);

// Moves what is in `from` into `into`, joining folders. What is there already stays. It writes through no link that
// leads out of `into`, and drops a link that would then lead out.
void merge_tree(const Path& from, const Path& into);

}  // namespace cudaenv
