#pragma once

#include <functional>

#include "knowledge/releases.hpp"
#include "select/context.hpp"
#include "util/reporter.hpp"

namespace cudaenv {

// One of NVIDIA's files. With CUDAENV_MIRROR set, the path of `url` is appended to that address instead.
struct Download {
    std::string url;
    Checksum checksum;
    std::uint64_t size = 0;  // zero when it is not known

    // Such as /compute/cuda/redist/redistrib_12.4.1.json.
    std::string path() const { return "/" + std::string(after(after(url, "://"), "/")); }
    std::string file_name() const { return url.substr(url.rfind('/') + 1); }
};

// Fetches a few at once into the cache, resuming what was begun, and checks each checksum. As each file is ready,
// `use` is called with its index and where it lies, from the thread that fetched it, so that unpacking one overlaps
// with fetching the next. The first error, also from `use`, stops the rest and is thrown.
void fetch_files(const Context& context, const std::vector<Download>& downloads, const Reporter& reporter,
                 const std::function<void(std::size_t index, const Path& file)>& use);

// How many bytes of it are in the cache already.
std::uint64_t cached_bytes(const Context& context, const Download& download);

// A manifest or, for an address that ends in '/', a folder's listing (a file:// mirror lists its names, one a line).
// None when the server has no such file. Throws when it cannot be reached. It writes nothing.
std::optional<std::string> fetch_text(const Context& context, const std::string& url);

// The checksum of a local file.
std::string checksum_of(const Path& file, const std::string& kind);

}  // namespace cudaenv
