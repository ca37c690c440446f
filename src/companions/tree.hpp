#pragma once

#include "companions/builds.hpp"

namespace cudaenv {

// One version of a library may be built for 12.2 and again for 12.4. Each serves all of CUDA 12, so their entries are
// alike. This tells them apart, and tells both from a damaged file.
struct BuildIdentity {
    std::string checksum;  // of its main library; empty when that is not known
    Version minor;         // as in CudaEvidence
};

// Writes it into a tree, for the time when the library there is damaged.
void record_identity(const Path& tree, const BuildIdentity& identity);
inline constexpr const char* identity_file = ".cudaenv-build";

enum class Kinship {
    same,             // or nothing says otherwise
    other_packaging,  // other bytes, and no sign of another CUDA
    other_minor,
};

// How a new build stands to a registered one with the same entry. It fills in `identity.minor` if it has to ask.
Kinship compare_builds(const Context& context, const Companion& registered, const CompanionBuild& build,
                       BuildIdentity& identity);

// Makes the isolated tree of a build in the new folder `tree`, and flushes it.
// Files below `scratch` are cudaenv's own and are linked; all others are copied.
void arrange_tree(const CompanionBuild& build, const Path& tree, const Path& scratch);

// Moves into `tree` those files of `fresh` that it lacks, or that have been changed there, and sets the changed ones
// aside. Returns whether there were any.
bool restore_files(const Store& store, const Path& fresh, const Path& tree, Kinship kinship);

}  // namespace cudaenv
