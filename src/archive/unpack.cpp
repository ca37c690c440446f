#include "archive/unpack.hpp"

#include "archive/entry_names.hpp"
#include "archive/reader.hpp"
#include "archive/tree_writer.hpp"
#include "platform/workers.hpp"

namespace cudaenv {
namespace {

using Kind = ArchiveEntry::Kind;
using Action = Placement::Action;

// Which archive is being read.
struct Level {
    std::string folder;
    std::size_t nesting = 1;
};

// A file of a zip that has been checked and given its place, and has yet to be written.
struct PendingEntry {
    std::size_t number = 0;  // in the archive's order
    std::uint64_t size = 0;
    Path file;
    bool executable = false;
};

// Each entry of a zip is compressed by itself, so a few threads write them, each with a reader of its own.
void write_zip_entries(const FileBytes& zip, std::vector<PendingEntry> entries, TreeWriter& tree) {
    constexpr std::size_t most_threads = 4;
    // The largest first, so that no thread is left alone with one at the end.
    std::ranges::sort(entries, std::greater(), &PendingEntry::size);
    share_work(entries.size(), std::min(most_threads, processor_count()), [&](std::size_t index) {
        const PendingEntry& entry = entries[index];
        const auto bytes = zip.reopened();
        ArchiveReader reader(*bytes, Format::zip);
        for (std::size_t number = 0; number <= entry.number; ++number) {
            if (!reader.next_entry()) throw damaged_archive("it changed while it was read");
        }
        bytes->count_reads_like(zip);
        tree.fill_file(entry.file, reader, entry.executable);
    });
}

class Unpacker {
public:
    Unpacker(const Path& destination, const UnpackOptions& options) : options_(options), tree_(destination, options) {}

    void run(FileBytes& source) {
        unpack(source, {});
        tree_.make_links();
    }

private:
    void unpack(ByteStream& source, const Level& level) {
        if (level.nesting > options_.limits.nesting)
            throw past_limit(fmt::format("{} archives inside each other", options_.limits.nesting));
        const Format format = detect_format(source.peek());
        if (is_wrapper(format)) {
            const auto content = unwrap(source, format);
            unpack(*read_ahead(*content), {level.folder, level.nesting + 1});
        } else if (needs_seeking(format) && dynamic_cast<FileBytes*>(&source) == nullptr) {
            unpack_from_copy(source, level);
        } else {
            unpack_entries(source, format, level);
        }
        // Checksums come last, after the last entry.
        if (!needs_seeking(format)) tree_.pass_over(source);
    }

    void unpack_entries(ByteStream& source, Format format, const Level& level) {
        // Each pending entry costs another pass over the zip's directory, so only a few large ones wait.
        constexpr std::uint64_t large = std::uint64_t{4} << 20;
        constexpr std::size_t most_pending = 64;
        std::vector<PendingEntry> pending;
        {
            ArchiveReader reader(source, format);
            for (std::size_t number = 0; const auto entry = reader.next_entry(); ++number) {
                const auto file = take(*entry, reader, level);
                if (!file) continue;
                if (format == Format::zip && entry->size >= large && pending.size() < most_pending) {
                    pending.push_back({number, entry->size, *file, entry->executable});
                } else {
                    tree_.fill_file(*file, reader, entry->executable);
                }
            }
        }
        if (!pending.empty()) write_zip_entries(dynamic_cast<FileBytes&>(source), std::move(pending), tree_);
    }

    void unpack_from_copy(ByteStream& source, const Level& level) {
        const Path copy = tree_.reserve_file(random_name()).value();
        tree_.fill_file(copy, source, false);
        unpack(*std::make_unique<FileBytes>(File::open(copy), 0, stamp_of(copy).size), level);
        remove_tree(copy);
    }

    Placement place(const std::string& name, const Level& level) const {
        const std::string path = join_entry_path(level.folder, plain_entry_path(name));
        if (!options_.place || path.empty()) return {Action::write, path};
        Placement placement = options_.place(path);
        if (!placement.path.empty()) placement.path = plain_entry_path(placement.path);
        return placement;
    }

    // For a plain file it returns where the content has yet to be written.
    std::optional<Path> take(const ArchiveEntry& entry, ByteStream& content, const Level& level) {
        throw_if_interrupted();
        tree_.announce(entry.size);
        const auto [action, path] = place(entry.name, level);
        if (entry.kind == Kind::special) throw unsafe_entry(entry.name, "is a device, a FIFO or a socket");
        // On a folder the bit only hands down the group, and shared disks set it everywhere.
        if (entry.sets_identity && entry.kind != Kind::folder)
            tree_.note_oddity(entry.name, "is setuid or setgid", "that right is dropped");

        if (action == Action::skip) {
            tree_.pass_over(content);
            return std::nullopt;
        }
        if (entry.kind == Kind::folder) {
            tree_.add_folder(path);
            tree_.pass_over(content);  // it should have none, but what it has counts
        } else if (entry.kind == Kind::symbolic_link) {
            tree_.add_symbolic_link(path, entry.target);
            tree_.pass_over(content);
        } else if (entry.kind == Kind::hard_link) {
            const std::string target = place(entry.target, level).path;
            // In cpio the content comes with the last of a file's names.
            if (entry.size > 0) tree_.refill_file(target, content, entry.executable);
            // GNU tar stores a file that it was given twice as a link to itself.
            if (target != path) tree_.add_hard_link(path, target);
        } else if (action == Action::unpack) {
            unpack(content, {path, level.nesting + 1});
        } else if (auto file = tree_.reserve_file(path)) {
            return file;
        } else {
            tree_.pass_over(content);
        }
        return std::nullopt;
    }

    const UnpackOptions& options_;
    TreeWriter tree_;
};

}  // namespace

void unpack_archive(const ArchiveSource& source, const Path& destination, const UnpackOptions& options) {
    File file = File::open(source.file);
    const std::uint64_t available = file.size() - std::min(source.offset, file.size());
    try {
        if (source.size > available) throw damaged_archive("the file is shorter than it says");
        FileBytes bytes(std::move(file), source.offset, source.size.value_or(available), options.on_read);
        Unpacker(destination, options).run(bytes);
    } catch (const Error& error) {
        if (error.status() == exit_status::interrupted) throw;
        throw Error(error.problem().led_by("cannot unpack " + source.file.string()), error.status());
    }
}

}  // namespace cudaenv
