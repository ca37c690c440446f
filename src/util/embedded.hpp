#pragma once

#include <span>

#include "util/error.hpp"

namespace cudaenv {

// A file of the source tree that the build put into the program.
struct EmbeddedFile {
    std::string_view path;
    std::string_view content;
};

std::span<const EmbeddedFile> embedded_files();

// A hash of all the sources. Two builds may share a store, so each cache is keyed on it.
const char* build_id();

// `path` is relative to the root of the source tree.
inline std::string_view embedded_file(std::string_view path) {
    for (const auto& file : embedded_files()) {
        if (file.path == path) return file.content;
    }
    throw Error(fmt::format("this build lacks {}", path));
}

}  // namespace cudaenv
