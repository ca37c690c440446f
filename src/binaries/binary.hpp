#pragma once

#include <functional>

#include "platform/files.hpp"
#include "util/encoding.hpp"

namespace cudaenv {

// What the loader reads in an ELF or PE file.
struct Binary {
    bool windows = false;
    bool wide = true;           // 64-bit
    std::uint32_t machine = 0;  // as the format numbers it; zero stands for any
    Strings needed;
    Strings delayed;                                                   // Windows loads these at their first use
    std::vector<std::pair<std::string, std::string>> needed_versions;  // a library, and such as GLIBCXX_3.4.30
    std::string soname;
    std::string rpath;
    std::optional<std::string> runpath;

    bool can_load(const Binary& other) const {
        return windows == other.windows && wide == other.wide && (machine == 0 || machine == other.machine);
    }
};

// None when it is neither ELF nor PE; an error when it starts as one and is damaged.
std::optional<Binary> read_binary(const Path& file);
std::optional<Binary> parse_binary(std::string_view bytes);

// A binary's bytes, read piece by piece. Reading past the end is an error.
class Image {
public:
    using Read = std::function<std::string(std::uint64_t offset, std::size_t length)>;
    Image(std::uint64_t size, Read read) : size_(size), read_(std::move(read)) {}

    std::uint64_t size() const { return size_; }
    void require(std::uint64_t offset, std::uint64_t length) const;
    std::string bytes(std::uint64_t offset, std::uint64_t length) const;
    // Up to its NUL.
    std::string text(std::uint64_t offset, std::size_t longest = 4096) const;

private:
    std::uint64_t size_;
    Read read_;
};

// A part of the file, and the address that it is loaded at.
struct Mapping {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    std::uint64_t offset = 0;
};

Image image_of(std::string_view bytes);
// An error from `read` is reported as damage to the file.
void with_image(const Path& file, const std::function<void(const Image&)>& read);

// By name. The first of a name is taken. Empty when it is neither ELF nor PE.
using Sections = std::map<std::string, Mapping>;
Sections sections_of(const Image& image);

}  // namespace cudaenv
