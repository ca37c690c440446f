#pragma once

#include "solve/frameworks.hpp"
#include "solve/meaning.hpp"

namespace cudaenv {

// Which releases of a package are worth trying.

// The tables give only runs of releases, so the releases that a range names, and their neighbours, stand for the rest.
void add_named_releases(const VersionRange& range, Releases& releases);
// The same for each line on that package.
void add_releases_of_lines(const Constraints& constraints, const std::string& package, Releases& releases);
// Whether a line asks for it by its very number.
bool is_named_exactly(const Constraints& constraints, const std::string& package, const Version& release);
// False for one that stands for the end of a series, such as 0.5.999.
inline bool is_whole_release(const Version& release) {
    return shown_release(release) == release;
}
// Throws when the resolver cannot take so many.
void refuse_too_many(std::size_t count, const std::string& package);

}  // namespace cudaenv
