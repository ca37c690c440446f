#pragma once

#include "core/choice.hpp"

namespace cudaenv {

inline constexpr const char* lock_file_name = ".cuda-version.lock";
inline constexpr std::size_t largest_lock_file = std::size_t{1} << 20;

// What .cuda-version.lock holds. It is a stranger's data, so it has paths but no host.
struct LockFile {
    struct Entry {
        std::string platform;
        std::string component;  // such as cuda_nvcc; "installer" for a whole toolkit, or a companion's name
        std::string path;
        std::string checksum;  // sha256:HEX or md5:HEX; empty when none is published
        std::int64_t size = 0;
    };

    Spec pinned_toolkit;
    Versions pinned_companions;
    Version toolkit;
    Versions companions;
    std::string profile;
    std::vector<Entry> files;

    // Whether it was made for this pin.
    bool agrees_with(const Choice& pin) const;
};

// `file` is the name that messages give.
LockFile parse_lock_file(std::string_view bytes, const std::string& file);
// Whether a later cudaenv wrote it.
bool is_newer_lock(std::string_view bytes);
std::string format_lock_file(const LockFile& lock);

// Whether this can follow a host in an address, and a folder on a disk, without leading anywhere else.
bool is_plain_path(std::string_view path);
bool is_checksum(std::string_view kind, std::string_view hex);

}  // namespace cudaenv
