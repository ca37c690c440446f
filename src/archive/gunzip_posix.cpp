// With ISA-L, which inflates about twice as fast as zlib.
#include <isa-l/igzip_lib.h>

#include "archive/bytes.hpp"
#include "platform/library.hpp"

namespace cudaenv {
namespace {

CUDAENV_LATE(CUDAENV_LIBISAL, isal_inflate);
CUDAENV_LATE(CUDAENV_LIBISAL, isal_inflate_init);

class Gunzip : public ByteStream {
public:
    explicit Gunzip(ByteStream& source) : source_(source) {}

private:
    bool has_input() {
        if (state_.avail_in > 0) return true;
        const auto piece = source_.next();
        // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it only reads
        state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(piece.data()));
        state_.avail_in = static_cast<std::uint32_t>(piece.size());
        return !piece.empty();
    }

    // One file may hold several gzip members. Anything else after the first is padding, as it is to gzip itself.
    bool start_member() {
        constexpr std::uint8_t first_byte = 0x1f;
        if (!has_input() || *state_.next_in != first_byte) return false;
        const auto input = std::pair(state_.next_in, state_.avail_in);
        isal_inflate_init(&state_);
        std::tie(state_.next_in, state_.avail_in) = input;
        state_.crc_flag = ISAL_GZIP;
        return true;
    }

    std::size_t fill(std::span<char> buffer) override {
        std::size_t filled = 0;
        while (filled < buffer.size() && (in_member_ || start_member())) {
            // It may still hold output when the input has ended.
            const bool has_more = has_input();
            const auto room = static_cast<std::uint32_t>(buffer.size() - filled);
            state_.next_out = reinterpret_cast<std::uint8_t*>(buffer.data() + filled);
            state_.avail_out = room;
            const int status = isal_inflate(&state_);
            if (status != ISAL_DECOMP_OK)
                throw damaged_archive(status == ISAL_INCORRECT_CHECKSUM ? "incorrect data check"
                                                                        : "the gzip data is invalid");
            filled += room - state_.avail_out;
            in_member_ = state_.block_state != ISAL_BLOCK_FINISH;
            if (in_member_ && !has_more && state_.avail_out == room) throw damaged_archive("the gzip data ends early");
        }
        return filled;
    }

    ByteStream& source_;
    inflate_state state_{};
    bool in_member_ = false;
};

}  // namespace

std::unique_ptr<ByteStream> gunzip(ByteStream& source) {
    return std::make_unique<Gunzip>(source);
}

}  // namespace cudaenv
