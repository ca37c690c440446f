#include "download/digest.hpp"

#include "platform/win32.hpp"

// This needs windows.h first.
#include <bcrypt.h>

namespace cudaenv {
namespace {

void require(NTSTATUS status) {
    if (status < 0) throw Error(fmt::format("Windows cannot compute a checksum ({:#x})", static_cast<ULONG>(status)));
}

}  // namespace

struct CloseAlgorithm {
    void operator()(BCRYPT_ALG_HANDLE handle) const { BCryptCloseAlgorithmProvider(handle, 0); }
};

struct DestroyHash {
    void operator()(BCRYPT_HASH_HANDLE handle) const { BCryptDestroyHash(handle); }
};

struct Digest::State {
    std::unique_ptr<void, CloseAlgorithm> algorithm;
    std::unique_ptr<void, DestroyHash> hash;
    ULONG length = 0;
};

Digest::Digest(Kind kind) : state_(std::make_unique<State>()) {
    const wchar_t* name = kind == Kind::md5 ? BCRYPT_MD5_ALGORITHM : BCRYPT_SHA256_ALGORITHM;
    state_->length = kind == Kind::md5 ? 16 : 32;
    BCRYPT_ALG_HANDLE algorithm = nullptr;
    require(BCryptOpenAlgorithmProvider(&algorithm, name, nullptr, 0));
    state_->algorithm.reset(algorithm);
    BCRYPT_HASH_HANDLE hash = nullptr;
    require(BCryptCreateHash(algorithm, &hash, nullptr, 0, nullptr, 0, 0));
    state_->hash.reset(hash);
}

Digest::~Digest() = default;

void Digest::add(std::string_view bytes) {
    // BCrypt only reads the bytes, though its signature does not say so.
    auto* data = reinterpret_cast<PUCHAR>(const_cast<char*>(bytes.data()));
    require(BCryptHashData(state_->hash.get(), data, static_cast<ULONG>(bytes.size()), 0));
}

std::vector<unsigned char> Digest::final_bytes() {
    std::vector<unsigned char> bytes(state_->length);
    require(BCryptFinishHash(state_->hash.get(), bytes.data(), state_->length, 0));
    return bytes;
}

}  // namespace cudaenv
