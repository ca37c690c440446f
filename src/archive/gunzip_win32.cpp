#define ZLIB_CONST
#include <zlib.h>

#include "archive/bytes.hpp"

namespace cudaenv {
namespace {

class Gunzip : public ByteStream {
public:
    explicit Gunzip(ByteStream& source) : source_(source) {
        constexpr int expect_gzip_header = 16;
        if (inflateInit2(&zlib_, MAX_WBITS + expect_gzip_header) != Z_OK) throw std::bad_alloc();
    }
    ~Gunzip() override { inflateEnd(&zlib_); }

private:
    bool has_input() {
        if (zlib_.avail_in > 0) return true;
        const auto piece = source_.next();
        zlib_.next_in = reinterpret_cast<const Bytef*>(piece.data());
        zlib_.avail_in = static_cast<uInt>(piece.size());
        return !piece.empty();
    }

    // One file may hold several gzip members. Anything else after the first is padding, as it is to gzip itself.
    bool start_member() {
        constexpr Bytef first_byte = 0x1f;
        if (!has_input() || *zlib_.next_in != first_byte) return false;
        inflateReset(&zlib_);
        return true;
    }

    std::size_t fill(std::span<char> buffer) override {
        zlib_.next_out = reinterpret_cast<Bytef*>(buffer.data());
        zlib_.avail_out = static_cast<uInt>(buffer.size());
        while (zlib_.avail_out > 0 && (in_member_ || start_member())) {
            if (!has_input()) throw damaged_archive("the gzip data ends early");
            const int status = inflate(&zlib_, Z_NO_FLUSH);
            if (status != Z_OK && status != Z_STREAM_END)
                throw damaged_archive(zlib_.msg != nullptr ? zlib_.msg : zError(status));
            in_member_ = status == Z_OK;
        }
        return buffer.size() - zlib_.avail_out;
    }

    ByteStream& source_;
    z_stream zlib_{};
    bool in_member_ = false;
};

}  // namespace

std::unique_ptr<ByteStream> gunzip(ByteStream& source) {
    return std::make_unique<Gunzip>(source);
}

}  // namespace cudaenv
