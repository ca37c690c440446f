#include "archive/reader.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <cstdio>

#include "archive/entry_names.hpp"
#include "platform/library.hpp"

namespace cudaenv {
namespace {

CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_entry_filetype);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_entry_hardlink);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_entry_hardlink_utf8);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_entry_is_encrypted);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_entry_pathname);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_entry_pathname_utf8);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_entry_perm);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_entry_size);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_entry_symlink);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_entry_symlink_utf8);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_error_string);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_filter_bytes);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_filter_count);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_data);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_data_skip);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_free);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_header_position);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_new);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_next_header);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_open);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_set_options);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_set_seek_callback);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_support_filter_bzip2);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_support_filter_rpm);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_support_filter_zstd);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_support_format_7zip);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_support_format_ar);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_support_format_cab);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_support_format_cpio);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_support_format_raw);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_support_format_tar);
CUDAENV_LATE(CUDAENV_LIBARCHIVE, archive_read_support_format_zip_seekable);

// libarchive holds a whole header in memory, however long a name or a link's target claims to be.
constexpr std::int64_t longest_header = std::int64_t{32} << 20;

// libarchive converts names to the locale's character set, and in the "C" locale it loses all but ASCII.
void read_names_as_utf8() {
    [[maybe_unused]] static const char* const locale = std::setlocale(LC_CTYPE, "C.UTF-8");
}

using NameGetter = const char*(archive_entry*);

std::string name_from(archive_entry* entry, NameGetter* native, NameGetter* utf8) {
    const char* name = (on_windows ? utf8 : native)(entry);
    if (name == nullptr) name = (on_windows ? native : utf8)(entry);
    return name == nullptr ? "" : name;
}

ArchiveEntry describe(archive_entry* header) {
    using Kind = ArchiveEntry::Kind;
    const auto mode = archive_entry_perm(header);
    ArchiveEntry entry{.name = name_from(header, archive_entry_pathname, archive_entry_pathname_utf8),
                       .target = name_from(header, archive_entry_hardlink, archive_entry_hardlink_utf8),
                       .size = static_cast<std::uint64_t>(std::max<la_int64_t>(archive_entry_size(header), 0)),
                       .executable = (mode & 0111U) != 0,
                       .sets_identity = (mode & 06000U) != 0};
    const auto type = archive_entry_filetype(header);
    if (!entry.target.empty()) {
        entry.kind = Kind::hard_link;
    } else if (type == AE_IFLNK) {
        entry.kind = Kind::symbolic_link;
        entry.target = name_from(header, archive_entry_symlink, archive_entry_symlink_utf8);
    } else if (type != AE_IFREG) {
        entry.kind = type == AE_IFDIR ? Kind::folder : Kind::special;
    }
    return entry;
}

int enable(archive* handle, Format format) {
    switch (format) {
        case Format::gzip:
        case Format::xz:
            break;  // unwrap() does not bring these here
        case Format::zstd:
            return archive_read_support_filter_zstd(handle);
        case Format::bzip2:
            return archive_read_support_filter_bzip2(handle);
        case Format::rpm:
            return archive_read_support_filter_rpm(handle);
        case Format::tar:
            return archive_read_support_format_tar(handle);
        case Format::ar:
            return archive_read_support_format_ar(handle);
        case Format::cpio:
            return archive_read_support_format_cpio(handle);
        case Format::cab:
            return archive_read_support_format_cab(handle);
        case Format::zip:
            // The streaming reader would accept a zip whose directory is cut off, and would not see its links.
            return archive_read_support_format_zip_seekable(handle);
        case Format::seven_zip:
            return archive_read_support_format_7zip(handle);
    }
    return ARCHIVE_FATAL;
}

}  // namespace

struct ArchiveReader::Callbacks {
    static la_ssize_t read(archive* /*handle*/, void* self, const void** bytes) {
        auto& reader = *static_cast<ArchiveReader*>(self);
        try {
            if (reader.header_start_ && reader.delivered_ - *reader.header_start_ > longest_header)
                throw past_limit(human_size(longest_header) + " in a header or a directory");
            const auto piece = reader.source_.next();
            *bytes = piece.data();
            reader.delivered_ += static_cast<std::int64_t>(piece.size());
            return static_cast<la_ssize_t>(piece.size());
        } catch (...) {
            reader.failure_ = std::current_exception();
            return ARCHIVE_FATAL;
        }
    }

    static la_int64_t seek(archive* /*handle*/, void* self, la_int64_t offset, int whence) {
        auto* file = dynamic_cast<FileBytes*>(&static_cast<ArchiveReader*>(self)->source_);
        if (file == nullptr) return ARCHIVE_FATAL;
        auto position = static_cast<std::uint64_t>(offset);
        if (whence != SEEK_SET) position += whence == SEEK_END ? file->size() : file->position();
        file->seek(position);
        return static_cast<la_int64_t>(file->position());
    }
};

ArchiveReader::ArchiveReader(ByteStream& source, Format format)
    : source_(source), format_(format), handle_(archive_read_new(), archive_read_free) {
    if (!handle_) throw std::bad_alloc();
    read_names_as_utf8();
    // A warning here means that libarchive would run an external program.
    if (enable(handle_.get(), format) != ARCHIVE_OK) {
        throw Error("this libarchive was built without its kind of compression",
                    {by_hand("unpack it yourself, and give the folder")});
    }
    if (is_wrapper(format)) archive_read_support_format_raw(handle_.get());
    if (on_windows && format == Format::tar) archive_read_set_options(handle_.get(), "hdrcharset=UTF-8");
    if (needs_seeking(format)) archive_read_set_seek_callback(handle_.get(), Callbacks::seek);
    const int status = archive_read_open(handle_.get(), this, nullptr, Callbacks::read, nullptr);
    if (status != ARCHIVE_OK && !failure_ && needs_seeking(format)) throw damaged_archive("its directory is missing");
    check(status);
    // Too few bytes for the filter to recognise would pass through unchanged.
    if (is_wrapper(format) && archive_filter_count(handle_.get()) < 2) throw damaged_archive("it ends in its header");
}

void ArchiveReader::check(std::int64_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status >= ARCHIVE_OK) return;
    const char* reason = archive_error_string(handle_.get());
    // libarchive gives no other sign that tells these from damage.
    if (reason != nullptr && matches_any({"Unsupported form of BCJ2*", "*many filters*", "* codec ID*"}, reason)) {
        throw Error(fmt::format("it uses a kind of compression that cudaenv cannot read ({})", reason),
                    {by_hand("unpack it with 7-Zip, as in `7z x FILE -oFOLDER`, and give cudaenv that folder")});
    }
    throw damaged_archive(trim(reason != nullptr ? reason : "it ends early"));
}

// libarchive takes the end of the input for the end of these two formats.
void ArchiveReader::check_ending() const {
    const auto used = archive_filter_bytes(handle_.get(), 0);
    if (format_ == Format::tar && used == archive_read_header_position(handle_.get()))
        throw damaged_archive("the tar has no end mark");
    if (format_ == Format::ar && used < delivered_) throw damaged_archive("it ends inside a header");
}

std::optional<ArchiveEntry> ArchiveReader::next_entry() {
    if (has_entry_) check(archive_read_data_skip(handle_.get()));
    archive_entry* header = nullptr;
    header_start_ = delivered_;
    const int status = archive_read_next_header(handle_.get(), &header);
    header_start_.reset();
    has_entry_ = status != ARCHIVE_EOF;
    // Warnings are about owners, attributes and character sets; a name that was lost is refused later.
    check(status == ARCHIVE_WARN ? ARCHIVE_OK : status);
    if (status == ARCHIVE_EOF) {
        check_ending();
        return std::nullopt;
    }
    if (archive_entry_is_encrypted(header) != 0)
        throw Error("it is protected by a password", {by_hand("unpack it yourself, and give the folder")});
    return describe(header);
}

std::size_t ArchiveReader::fill(std::span<char> buffer) {
    std::size_t filled = 0;
    while (filled < buffer.size()) {
        const auto got = archive_read_data(handle_.get(), buffer.data() + filled, buffer.size() - filled);
        check(got);
        if (got == 0) break;
        filled += static_cast<std::size_t>(got);
    }
    return filled;
}

std::unique_ptr<ByteStream> unwrap(ByteStream& source, Format format) {
    if (format == Format::gzip) return gunzip(source);
    if (format == Format::xz) return unxz(source);
    auto reader = std::make_unique<ArchiveReader>(source, format);
    reader->next_entry();
    return reader;
}

}  // namespace cudaenv
