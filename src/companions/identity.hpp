#pragma once

#include "companions/builds.hpp"

namespace cudaenv {

// One version of a library may be built for 12.2 and again for 12.4. Each serves all of CUDA 12, so their entries are
// alike. This tells them apart, and tells both from a damaged file.
struct BuildIdentity {
    std::string checksum;  // of its main library; empty when that is not known
    Version minor;         // as in CudaEvidence
};

BuildIdentity identity_of_build(const CompanionBuild& build);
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

}  // namespace cudaenv
