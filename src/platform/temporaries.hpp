#pragma once

#include <chrono>
#include "platform/path.hpp"

namespace cudaenv {

// A new hidden name in the folder of `path`. It says which process chose it.
Path temporary_beside(const Path& path);
bool is_temporary_name(std::string_view name);
// Deletes those in `folder` whose process has ended. Another machine's are given a minute instead.
void clear_abandoned_temporaries(const Path& folder);

std::string random_name();
// A random name that says which process chose it.
std::string own_random_name();
// Whether the process that chose this name has ended. For another machine's, whether `path` is older than `patience`.
bool has_maker_ended(std::string_view name, const Path& path, std::chrono::minutes patience);

// One that other users cannot look into. It may be there already.
void make_private_folder(const Path& folder);

// A private folder among the system's temporary files, which is deleted with this object.
class TemporaryFolder {
public:
    // `purpose` goes into its name.
    explicit TemporaryFolder(std::string_view purpose);
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    // Absolute, and with links resolved.
    const Path& path() const { return path_; }

private:
    Path path_;
};

}  // namespace cudaenv
