#include <lzma.h>

#include "archive/bytes.hpp"
#include "archive/entry_names.hpp"
#include "platform/library.hpp"
#include "platform/workers.hpp"

namespace cudaenv {
namespace {

CUDAENV_LATE(CUDAENV_LIBLZMA, lzma_code);
CUDAENV_LATE(CUDAENV_LIBLZMA, lzma_end);

constexpr std::uint64_t largest_dictionary = std::uint64_t{64} << 20;
constexpr std::uint64_t most_decoder_memory = largest_dictionary + (std::uint64_t{16} << 20);

#if LZMA_VERSION >= 50040002
CUDAENV_LATE(CUDAENV_LIBLZMA, lzma_stream_decoder_mt);

lzma_ret start_decoder(lzma_stream& stream) {
    // liblzma uses fewer threads, down to one, where the blocks are too large for the memory.
    lzma_mt options{};
    options.flags = LZMA_CONCATENATED;
    options.threads = static_cast<std::uint32_t>(processor_count());
    options.memlimit_threading = options.memlimit_stop = most_decoder_memory;
    return lzma_stream_decoder_mt(&stream, &options);
}
#else
CUDAENV_LATE(CUDAENV_LIBLZMA, lzma_stream_decoder);

lzma_ret start_decoder(lzma_stream& stream) {
    return lzma_stream_decoder(&stream, most_decoder_memory, LZMA_CONCATENATED);
}
#endif

class Unxz : public ByteStream {
public:
    explicit Unxz(ByteStream& source) : source_(source) {
        if (start_decoder(lzma_) != LZMA_OK) throw std::bad_alloc();
    }
    ~Unxz() override { lzma_end(&lzma_); }

private:
    void take_input() {
        const auto piece = source_.next();
        lzma_.next_in = reinterpret_cast<const std::uint8_t*>(piece.data());
        lzma_.avail_in = piece.size();
        if (piece.empty()) action_ = LZMA_FINISH;
    }

    std::size_t fill(std::span<char> buffer) override {
        lzma_.next_out = reinterpret_cast<std::uint8_t*>(buffer.data());
        lzma_.avail_out = buffer.size();
        while (lzma_.avail_out > 0 && !ended_) {
            if (lzma_.avail_in == 0 && action_ == LZMA_RUN) take_input();
            const lzma_ret status = lzma_code(&lzma_, action_);
            ended_ = status == LZMA_STREAM_END;
            if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
            if (status == LZMA_MEMLIMIT_ERROR)
                throw past_limit(human_size(largest_dictionary) + " in an xz dictionary");
            if (status == LZMA_BUF_ERROR) throw damaged_archive("the xz data ends early");
            if (status != LZMA_OK && !ended_) throw damaged_archive("the xz data is corrupt");
        }
        return buffer.size() - lzma_.avail_out;
    }

    ByteStream& source_;
    lzma_stream lzma_{};
    lzma_action action_ = LZMA_RUN;
    bool ended_ = false;
};

}  // namespace

std::unique_ptr<ByteStream> unxz(ByteStream& source) {
    return std::make_unique<Unxz>(source);
}

}  // namespace cudaenv
