#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "util/text.hpp"

namespace cudaenv {

// Names with their content; content that starts with "->" makes a symbolic link.
using Entries = std::vector<std::pair<std::string, std::string>>;

// The bytes of a small archive.
inline std::string pack(const Entries& entries, int (*set_format)(archive*) = archive_write_set_format_ustar) {
    std::string packed(65536, '\0');
    std::size_t size = 0;
    const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
    set_format(writer.get());
    archive_write_set_bytes_in_last_block(writer.get(), 1);
    archive_write_open_memory(writer.get(), packed.data(), packed.size(), &size);
    for (const auto& [name, content] : entries) {
        const bool is_link = content.starts_with("->");
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
        archive_entry_set_pathname(entry.get(), name.c_str());
        archive_entry_set_mode(entry.get(), (is_link ? AE_IFLNK : AE_IFREG) | 0644);
        archive_entry_set_size(entry.get(), is_link ? 0 : static_cast<la_int64_t>(content.size()));
        if (is_link) archive_entry_set_symlink(entry.get(), content.substr(2).c_str());
        archive_write_header(writer.get(), entry.get());
        if (!is_link) archive_write_data(writer.get(), content.data(), content.size());
    }
    archive_write_close(writer.get());
    return packed.substr(0, size);
}

}  // namespace cudaenv
