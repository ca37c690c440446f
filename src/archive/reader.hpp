#pragma once

#include "archive/bytes.hpp"

struct archive;

namespace cudaenv {

struct ArchiveEntry {
    enum class Kind { file, folder, symbolic_link, hard_link, special };
    Kind kind = Kind::file;
    std::string name;    // as the archive spells it
    std::string target;  // of a link
    std::uint64_t size = 0;
    bool executable = false;
    bool sets_identity = false;  // setuid or setgid
};

// libarchive, set up for exactly one format. `source` must outlive it, and be FileBytes where the format seeks.
// As a stream it gives the content of the current entry.
class ArchiveReader : public ByteStream {
public:
    ArchiveReader(ByteStream& source, Format format);
    std::optional<ArchiveEntry> next_entry();

private:
    struct Callbacks;

    std::size_t fill(std::span<char> buffer) override;
    void check(std::int64_t status) const;
    void check_ending() const;

    ByteStream& source_;
    Format format_;
    std::int64_t delivered_ = 0;
    std::optional<std::int64_t> header_start_;  // what had been delivered when the header that is being read began
    bool has_entry_ = false;
    std::exception_ptr failure_;  // an exception cannot pass through libarchive, so it waits here
    std::unique_ptr<archive, int (*)(archive*)> handle_;
};

// What a wrapper holds. `source` must outlive it.
std::unique_ptr<ByteStream> unwrap(ByteStream& source, Format format);

}  // namespace cudaenv
