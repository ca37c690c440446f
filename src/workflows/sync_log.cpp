#include "workflows/sync_log.hpp"

#include "platform/host.hpp"
#include "util/secrets.hpp"

namespace cudaenv {

bool SyncLog::claim_project() {
    if (claim_) return true;
    make_private_folder(path_.parent_path());
    File lock = File::open_to_append(path_.parent_path() / "sync.lock");
    if (lock.try_lock()) claim_ = std::move(lock);
    return claim_.has_value();
}

void SyncLog::start() {
    if (file_ || !claim_project()) return;
    file_ = File::open_to_append(path_);
    file_->clear();
    file_->write(std::exchange(held_, {}));
}

void SyncLog::write(std::string_view line) try {
    const std::lock_guard lock(mutex_);
    const std::string text = without_secrets(line) + "\n";
    if (file_) return file_->write(text);
    held_ += text;
} catch (const Error&) {
    return;  // on a full disk, the failure that matters must still be shown
}

}  // namespace cudaenv
