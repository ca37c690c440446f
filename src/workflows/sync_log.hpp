#pragma once

#include <mutex>

#include "platform/files.hpp"

namespace cudaenv {

// All that one `sync` has to say, with its programs' output. Until start() it is only in memory, so a run that has
// nothing to do keeps the last log.
class SyncLog {
public:
    explicit SyncLog(const Path& work_folder) : path_(work_folder / "sync.log") {}

    // From any thread. Secrets are masked.
    void write(std::string_view line);
    // False while another `sync` is at work on the project. Otherwise none can begin while this object lives.
    bool claim_project();
    // Does nothing while the file is that other one's.
    void start();
    // Empty until it has started.
    Path path() const { return file_ ? path_ : Path(); }

private:
    Path path_;
    std::mutex mutex_;
    std::string held_;
    std::optional<File> claim_;
    std::optional<File> file_;
};

}  // namespace cudaenv
