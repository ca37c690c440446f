#pragma once

#include "knowledge/knowledge.hpp"

namespace cudaenv {

enum class CompilerFamily { gcc, clang, msvc };
// GCC, Clang or MSVC.
std::string to_text(CompilerFamily family);

// The versions of one family that an nvcc accepts: majors, or _MSC_VER for MSVC. Both ends are inclusive.
struct CompilerRange {
    std::uint64_t oldest = 0;
    std::uint64_t newest = 0;
    bool doubtful = false;

    bool covers(std::uint64_t version) const { return version >= oldest && version <= newest; }
};

// What the text of a toolkit's host_config.h says. It outranks the table.
std::optional<CompilerRange> range_in_host_config(std::string_view header, CompilerFamily family);

std::optional<CompilerRange> known_compiler_range(const Knowledge& knowledge, const Version& toolkit,
                                                  CompilerFamily family);

}  // namespace cudaenv
