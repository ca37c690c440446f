#include "workflows/sync_log.hpp"

#include "platform/host.hpp"
#include "platform/messages.hpp"
#include "platform/progress.hpp"
#include "util/secrets.hpp"

namespace cudaenv {

Reporter SyncLog::recording(const Reporter& shown) {
    const auto also_here = [this](const std::function<void(std::string_view)>& show) {
        return [this, show](std::string_view line) {
            write(line);
            show(line);
        };
    };
    Reporter both = shown;
    both.say = also_here(shown.say);
    both.detail = also_here(shown.detail);
    both.start_status = [detail = both.detail](const std::string& label) {
        detail(label);
        return start_status(label, detail);
    };
    both.warn = [this, warn = shown.warn](const Problem& problem) {
        write(trim(describe_problem(problem.led_by("warning"))));
        warn(problem);
    };
    both.fail = [this, fail = shown.fail](Problem problem) {
        write(trim(describe_problem(problem)));
        if (file_ && !was_interrupted()) problem.labelled_facts.emplace_back("full log", path_.string());
        fail(problem);
    };
    return both;
}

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
