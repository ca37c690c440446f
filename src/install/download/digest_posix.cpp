#include <openssl/evp.h>

#include "install/download/digest.hpp"

namespace cudaenv {
namespace {

void require(bool succeeded) {
    if (!succeeded) throw Error("OpenSSL cannot compute a checksum", {"a system in FIPS mode forbids md5"});
}

}  // namespace

struct Digest::State {
    std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

Digest::Digest(Kind kind) : state_(std::make_unique<State>()) {
    const EVP_MD* method = kind == Kind::md5 ? EVP_md5() : EVP_sha256();
    require(state_->context && EVP_DigestInit_ex(state_->context.get(), method, nullptr) == 1);
}

Digest::~Digest() = default;

void Digest::add(std::string_view bytes) {
    require(EVP_DigestUpdate(state_->context.get(), bytes.data(), bytes.size()) == 1);
}

std::vector<unsigned char> Digest::finish() {
    std::vector<unsigned char> bytes(EVP_MAX_MD_SIZE);
    unsigned length = 0;
    require(EVP_DigestFinal_ex(state_->context.get(), bytes.data(), &length) == 1);
    bytes.resize(length);
    return bytes;
}

}  // namespace cudaenv
