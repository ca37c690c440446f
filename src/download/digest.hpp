#pragma once

#include <memory>

#include "util/error.hpp"

namespace cudaenv {

// A checksum in the making, by the system's library.
class Digest {
public:
    enum class Kind { sha256, md5 };

    explicit Digest(Kind kind);
    Digest(const Digest&) = delete;
    Digest& operator=(const Digest&) = delete;
    ~Digest();

    void add(std::string_view bytes);
    // In hexadecimal. Nothing can be added afterwards.
    std::string finish() {
        std::string hex;
        for (const unsigned byte : final_bytes()) hex += fmt::format("{:02x}", byte);
        return hex;
    }

private:
    std::vector<unsigned char> final_bytes();

    struct State;
    std::unique_ptr<State> state_;
};

inline Digest::Kind digest_kind(const std::string& name) {
    if (name == "sha256") return Digest::Kind::sha256;
    if (name == "md5") return Digest::Kind::md5;
    throw Error(fmt::format("'{}' is not a kind of checksum", name), {}, {"the kinds are sha256 and md5"});
}

}  // namespace cudaenv
