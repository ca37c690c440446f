#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "platform/files.hpp"

namespace cudaenv {

inline constexpr std::size_t piece_size = std::size_t{256} << 10;

// Bytes that are read once, in order.
class ByteStream {
public:
    ByteStream() = default;
    ByteStream(const ByteStream&) = delete;
    ByteStream& operator=(const ByteStream&) = delete;
    virtual ~ByteStream() = default;

    // Valid until the next call; empty at the end.
    std::string_view next();
    // The first bytes, without using them up. Call it before next().
    std::string_view peek();

protected:
    // Fills less than the buffer only at the end.
    virtual std::size_t fill(std::span<char> buffer) = 0;
    void forget_peeked() { peeked_ = false; }

private:
    std::string buffer_ = std::string(piece_size, '\0');
    std::string_view piece_;
    bool peeked_ = false;
};

// A part of a file. Zip and 7z need one, since their directory is at the end.
class FileBytes : public ByteStream {
public:
    using Listener = std::function<void(std::uint64_t bytes)>;
    FileBytes(File file, std::uint64_t offset, std::uint64_t size, Listener on_read = {});

    std::uint64_t size() const { return size_; }
    std::uint64_t position() const { return position_; }
    void seek(std::uint64_t position);
    // The same part from its start, for another thread. It tells no listener until count_reads_like().
    std::unique_ptr<FileBytes> reopened() const;
    void count_reads_like(const FileBytes& other) { on_read_ = other.on_read_; }

private:
    std::size_t fill(std::span<char> buffer) override;

    File file_;
    std::uint64_t offset_;
    std::uint64_t size_;
    std::uint64_t position_ = 0;
    Listener on_read_;
};

// The same bytes, produced by a second thread so that decompressing and writing overlap. `source` must outlive it.
std::unique_ptr<ByteStream> read_ahead(ByteStream& source);

// Not through libarchive, because that ignores gzip's checksum. `source` must outlive it.
std::unique_ptr<ByteStream> gunzip(ByteStream& source);

// Decompresses with liblzma itself, which can limit its memory and share the blocks among threads.
std::unique_ptr<ByteStream> unxz(ByteStream& source);

Error damaged_archive(std::string_view reason);

enum class Format { gzip, xz, zstd, bzip2, rpm, tar, ar, cpio, cab, zip, seven_zip };

// Judges by the first bytes. For anything else, the error says what it is instead.
Format detect_format(std::string_view start);

// Whether it holds one stream of bytes rather than entries.
constexpr bool is_wrapper(Format format) {
    return format <= Format::rpm;
}

constexpr bool needs_seeking(Format format) {
    return format == Format::zip || format == Format::seven_zip;
}

}  // namespace cudaenv
