#pragma once

#include "knowledge/knowledge.hpp"

namespace cudaenv {

struct Release {
    Version version;
    Version nvcc;
    Version cudart;  // may be empty
};

// Oldest first.
std::vector<Release> known_releases(const Knowledge& knowledge);

// Each major.minor that has a release, oldest first.
std::vector<Version> known_series(const Knowledge& knowledge);

// The numbers that a toolkit's files give. Any of them may be empty.
struct VersionEvidence {
    Version nvcc;
    Version stated;  // by version.json, version.txt or a package's name
    Version cudart;
    Version header;

    std::string text() const;
};

// The release that these numbers belong to. For one that is not known, the best number that there is.
Release identify_release(const Knowledge& knowledge, const VersionEvidence& evidence);

}  // namespace cudaenv
