#include "archive/zip_entries.hpp"

#include "archive/reader.hpp"
#include "platform/workers.hpp"

namespace cudaenv {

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
        EntryBytes content(reader);
        tree.fill_file(entry.file, content, entry.executable);
    });
}

}  // namespace cudaenv
