#include <openssl/evp.h>

#include "download/digest.hpp"
#include "platform/library.hpp"

namespace cudaenv {
namespace {

CUDAENV_LATE(CUDAENV_LIBCRYPTO, EVP_DigestFinal_ex);
CUDAENV_LATE(CUDAENV_LIBCRYPTO, EVP_DigestInit_ex);
CUDAENV_LATE(CUDAENV_LIBCRYPTO, EVP_DigestUpdate);
CUDAENV_LATE(CUDAENV_LIBCRYPTO, EVP_MD_CTX_free);
CUDAENV_LATE(CUDAENV_LIBCRYPTO, EVP_MD_CTX_new);
CUDAENV_LATE(CUDAENV_LIBCRYPTO, EVP_md5);
CUDAENV_LATE(CUDAENV_LIBCRYPTO, EVP_sha256);

void require(bool succeeded) {
    if (!succeeded) throw Error("OpenSSL cannot compute a checksum", {}, {"a system in FIPS mode forbids md5"});
}

}  // namespace

struct Digest::State {
    std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

Digest::Digest(Kind kind) : state_(std::make_unique<State>()) {
    const EVP_MD* method = kind == Kind::md5 ? EVP_md5() : EVP_sha256();
    require(state_->context && EVP_DigestInit_ex(state_->context.get(), method, nullptr) == 1);
}

Digest::~Digest() = default;

void Digest::add(std::string_view bytes) {
    require(EVP_DigestUpdate(state_->context.get(), bytes.data(), bytes.size()) == 1);
}

std::vector<unsigned char> Digest::final_bytes() {
    std::vector<unsigned char> bytes(EVP_MAX_MD_SIZE);
    unsigned length = 0;
    require(EVP_DigestFinal_ex(state_->context.get(), bytes.data(), &length) == 1);
    bytes.resize(length);
    return bytes;
}

}  // namespace cudaenv
