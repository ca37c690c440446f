#include <atomic>
#include <mutex>

#include "download/cache.hpp"
#include "download/digest.hpp"
#include "download/download.hpp"
#include "download/transfer.hpp"
#include "platform/workers.hpp"

namespace cudaenv {
namespace {

constexpr std::size_t most_at_once = 4;

// One progress bar for several downloads, which may learn their sizes late or start over. Any thread may use it.
class Meter {
public:
    // The bytes that one download still has to fetch; none when that is not known.
    using Left = std::optional<std::uint64_t>;

    Meter(std::vector<Left> left, const Reporter& reporter) : left_(std::move(left)), reporter_(reporter) {
        start_bar();
    }

    void expect(std::size_t index, Left bytes) {
        const std::lock_guard lock(mutex_);
        if (std::exchange(left_[index], bytes) != bytes) start_bar();
    }

    void advance(std::size_t index, std::uint64_t bytes) {
        const std::lock_guard lock(mutex_);
        if (auto& left = left_[index]) *left -= std::min(*left, bytes);
        bar_(bytes);
    }

    void say(std::string_view line) {
        const std::lock_guard lock(mutex_);
        reporter_.say(line);
    }

private:
    void start_bar() {
        std::uint64_t total = 0;
        for (const auto& left : left_) total += left.value_or(0);
        bar_ = reporter_.start_bar("Downloading", holds(left_, std::nullopt) ? 0 : total);
    }

    std::mutex mutex_;
    std::vector<Left> left_;
    const Reporter& reporter_;
    Reporter::Bar bar_;
};

struct Job {
    std::size_t index;
    Download download;
    std::string address;
    CacheEntry entry;
    Paths saved;  // files of its name that the user has

    Meter::Left left() const {
        const std::uint64_t size = download.likely_size();
        if (entry.finished() || !saved.empty()) return 0;
        if (size == 0) return std::nullopt;
        return size - std::min(size, entry.size());
    }
};

// Only a checksum can vouch for a file that merely lies around.
Paths saved_files(const Surroundings& surroundings, const Download& download) {
    Paths files;
    if (is_users_file(download)) {
        files.push_back(local_path(download.url).value_or(Path()));
    } else if (!download.checksum.kind.empty()) {
        if (surroundings.folder) files.push_back(*surroundings.folder / download.file_name());
        if (const auto home = surroundings.find_home()) add_once(files, *home / "Downloads" / download.file_name());
    }
    std::erase_if(files, std::not_fn(is_file));
    return files;
}

Job job_for(const Context& context, const Download& download, std::size_t index) {
    const std::string address = address_of(context, download);
    return {index, download, address, CacheEntry(context.store(), download, address),
            saved_files(context.surroundings(), download)};
}

const char* setting_behind(const Download& download) {
    return download.is_from_index ? "pip's index" : "CUDAENV_MIRROR";
}

void add_file(Digest& digest, const File& file) {
    read_pieces(file, 0, [&](std::string_view piece) {
        throw_if_interrupted();
        digest.add(piece);
        return true;
    });
}

// A cache entry's partial file, hashed as it grows.
class PartialFile : public Sink {
public:
    PartialFile(const Job& job, Meter& meter)
        : job_(job), meter_(meter), file_(File::open_to_append(job.entry.partial())), size_(file_.size()) {
        start_digest();
        if (digest_) add_file(*digest_, file_);
    }

    std::uint64_t size() const override { return size_; }

    void clear() override {
        file_.clear();
        size_ = 0;
        start_digest();
    }

    void write(std::string_view bytes) override {
        file_.write(bytes);
        size_ += bytes.size();
        if (digest_) digest_->add(bytes);
        meter_.advance(job_.index, bytes.size());
    }

    void expect(std::optional<std::uint64_t> total) override {
        meter_.expect(job_.index, total ? Meter::Left(*total - std::min(*total, size_)) : std::nullopt);
    }

    // Empty for a file that has none.
    std::string checksum() {
        if (digest_) return digest_->finish();
        file_.flush();  // nothing would notice what a power cut did to it
        return "";
    }

private:
    void start_digest() {
        if (!job_.download.checksum.kind.empty()) digest_.emplace(digest_kind(job_.download.checksum.kind));
    }

    const Job& job_;
    Meter& meter_;
    File file_;
    std::uint64_t size_;
    std::optional<Digest> digest_;
};

bool is_intact(const Path& file, const Download& download) {
    if (download.checksum.kind.empty()) return download.size == 0 || stamp_of(file).size == download.size;
    return checksum_of(file, download.checksum.kind) == download.checksum.hex;
}

std::vector<Meter::Left> bytes_left(const std::vector<Job>& jobs) {
    std::vector<Meter::Left> left(jobs.size());
    for (const auto& job : jobs) left[job.index] = job.left();
    return left;
}

class Batch {
public:
    using Use = std::function<void(std::size_t, const Path&)>;

    Batch(const std::vector<Job>& jobs, const Variables& variables, const Reporter& reporter, const Use& use)
        : jobs_(jobs), variables_(variables), use_(use), meter_(bytes_left(jobs), reporter) {}

    void run() {
        share_work(
            jobs_.size(), most_at_once, [this](std::size_t index) { serve(jobs_[index]); }, [this] { failed_ = true; });
    }

private:
    void throw_if_stopped() const {
        throw_if_interrupted();
        if (failed_) throw Error("another download failed");
    }

    void serve(const Job& job) {
        throw_if_stopped();
        const File lock = wait_for_lock(job);
        const Path file = obtain(job);
        meter_.expect(job.index, 0);
        throw_if_stopped();
        try {
            use_(job.index, file);
        } catch (const Error&) {
            // With no checksum it may be a proxy's error page, which would then fail every later try.
            if (job.download.checksum.kind.empty() && !was_interrupted()) job.entry.discard();
            throw;
        }
    }

    File wait_for_lock(const Job& job) {
        for (bool said = false;; said = true) {
            if (auto lock = job.entry.try_lock()) return std::move(*lock);
            if (!said) meter_.say("Waiting for another download of " + job.download.file_name());
            pause_for(std::chrono::milliseconds(100), [this] { throw_if_stopped(); });
        }
    }

    Path obtain(const Job& job) {
        if (const auto file = job.entry.finished()) {
            if (is_intact(*file, job.download)) return *file;
            job.entry.discard();
        }
        for (const auto& file : job.saved) {
            if (is_intact(file, job.download)) return file;
            meter_.say(fmt::format("{} has another checksum, so it is not used", file));
        }
        const auto& [kind, wanted] = job.download.checksum;
        std::string got;
        // The damage may lie in what was resumed, or have happened on the way, so there is a second try.
        for (int tries = 0; tries < 2; ++tries) {
            got = complete(job);
            if (got == wanted) return job.entry.finish(job.download.file_name());
            job.entry.discard();
        }
        throw failed_download(
            fmt::format("{} has the wrong checksum, so it was deleted", job.download.file_name()), {},
            {"from: " + job.address, fmt::format("expected: {} {}", kind, wanted),
             fmt::format("received: {} {}", kind, got),
             fmt::format("the server's copy is damaged, or something on the way changes it; try another {}",
                         job.download.is_from_index ? "index" : "CUDAENV_MIRROR")});
    }

    // Returns the checksum of what arrived.
    std::string complete(const Job& job) {
        make_folders(job.entry.partial().parent_path());
        PartialFile file(job, meter_);
        const std::uint64_t size = job.download.size;
        if (size > 0 && file.size() > size) file.clear();
        const Source source{job.address, size, true, [this] { throw_if_stopped(); }, setting_behind(job.download)};
        if ((size > 0 && file.size() == size) || transfer(source, variables_, file)) return file.checksum();
        throw failed_download(fmt::format("there is no file at {}", job.address), {},
                              {job.download.is_from_index ? "the index lists it, but lacks it; try another index"
                               : job.address == job.download.url
                                   ? "NVIDIA may have withdrawn it; to see the downloads: cudaenv list --remote"
                                   : "CUDAENV_MIRROR lacks it; add it there from " + job.download.url});
    }

    const std::vector<Job>& jobs_;
    const Variables& variables_;
    const Use& use_;
    Meter meter_;
    std::atomic<bool> failed_ = false;
};

constexpr std::size_t longest_document = std::size_t{16} << 20;

class TextSink : public Sink {
public:
    explicit TextSink(std::string address) : address_(std::move(address)) {}

    const std::string& text() const { return text_; }
    const std::string& address() const { return address_; }
    void comes_from(const std::string& address) override { address_ = address; }
    std::uint64_t size() const override { return text_.size(); }
    void clear() override { text_.clear(); }

    void write(std::string_view bytes) override {
        if (text_.size() + bytes.size() > longest_document)
            throw Error(fmt::format("{} is too long to be a manifest or a listing: the limit is 16 MiB", address_));
        text_ += bytes;
    }

private:
    std::string address_;
    std::string text_;
};

std::optional<std::string> listing_of(const Path& folder) {
    if (!is_folder(folder)) return std::nullopt;
    std::string text;
    for (const auto& name : list_folder(folder)) text += name + "\n";
    return text;
}

// An unplugged disk must not pass for a mirror that lacks one file.
void require_mirror_folder(const Variables& variables) {
    const auto folder = local_path(trim(variables.get("CUDAENV_MIRROR")));
    if (folder && !is_folder(*folder)) throw Error(fmt::format("CUDAENV_MIRROR names {}, which is no folder", *folder));
}

}  // namespace

std::string Download::file_name() const {
    const std::string_view file = is_from_index ? before(url, "?") : url;
    const std::string_view name = file.substr(file.rfind('/') + 1);
    return is_from_index ? percent_decoded(name) : std::string(name);
}

std::string address_of(const Context& context, const Download& download) {
    return download.is_from_index ? download.url : mirrored(context.variables(), download.url);
}

bool is_users_file(const Download& download) {
    return download.is_from_index && local_path(download.url);
}

void learn_sizes(const Context& context, const std::vector<Download*>& downloads) {
    std::vector<Job> jobs;
    for (std::size_t index = 0; index < downloads.size(); ++index) {
        if (downloads[index]->size == 0) jobs.push_back(job_for(context, *downloads[index], index));
    }
    std::atomic<bool> is_silent = false;
    share_work(jobs.size(), most_at_once, [&](std::size_t at) {
        const Job& job = jobs[at];
        if (is_silent) return;
        const auto size = job.entry.finished() ? job.entry.size() : ask_size(job.address, context.variables());
        downloads[job.index]->announced_size = size.value_or(0);
        if (!size) is_silent = true;
    });
}

std::string checksum_of(const Path& file, const std::string& kind) {
    Digest digest(digest_kind(kind));
    add_file(digest, File::open(file));
    return digest.finish();
}

void fetch_files(const Context& context, const std::vector<Download>& downloads, const Reporter& reporter,
                 const std::function<void(std::size_t index, const Path& file)>& use) {
    std::vector<Job> jobs;
    jobs.reserve(downloads.size());
    for (const auto& download : downloads) jobs.push_back(job_for(context, download, jobs.size()));
    Batch(jobs, context.variables(), reporter, use).run();
}

std::uint64_t cached_bytes(const Context& context, const Download& download) {
    const Job job = job_for(context, download, 0);
    for (const auto& file : job.saved) {
        if (stamp_of(file).size == download.likely_size()) return download.likely_size();
    }
    const std::uint64_t bytes = job.entry.size();
    return download.size > 0 && bytes > download.size ? 0 : bytes;
}

bool is_cached(const Context& context, const Download& download) {
    return job_for(context, download, 0).entry.finished() ||
           (download.likely_size() > 0 && cached_bytes(context, download) == download.likely_size());
}

std::optional<Page> fetch_page(const Context& context, const std::string& address) {
    TextSink sink(address);
    const Source source{address, 0, false, throw_if_interrupted, setting_behind({.is_from_index = true})};
    if (!transfer(source, context.variables(), sink)) return std::nullopt;
    return Page{sink.text(), sink.address()};
}

std::optional<std::string> fetch_text(const Context& context, const std::string& url) {
    const std::string address = mirrored(context.variables(), url);
    require_mirror_folder(context.variables());
    if (const auto path = local_path(address); path && address.ends_with('/')) return listing_of(*path);
    TextSink sink(address);
    // A listing can change between two requests, and there is no checksum to tell.
    const Source source{.address = address, .size = 0, .resumes = false, .throw_if_stopped = throw_if_interrupted};
    if (!transfer(source, context.variables(), sink)) return std::nullopt;
    return sink.text();
}

}  // namespace cudaenv
