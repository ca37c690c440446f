#pragma once

#include "companions/parts.hpp"
#include "discover/companion_files.hpp"
#include "select/context.hpp"

namespace cudaenv {

// Which CUDA a companion was built for. Its header and the names of its files do not say.

struct CudaEvidence {
    Version cuda;        // a cuda_key(); empty when undecided
    std::string source;  // who says so, or why nobody does
    Version minor;       // the major.minor that it was built with, if the source says that much
};

// From what the library holds or links, else from the names, else from its answer when a child loads it.
CudaEvidence read_build_cuda(const Context& context, const CompanionKind& kind, const CompanionFiles& files,
                             const Strings& names);

// The major.minor that the library itself states, or answers when a child loads it. Empty when it does not.
Version minor_in_library(const Context& context, const CompanionKind& kind, const CompanionFiles& files);

// A whole companion, with library and headers, for one CUDA.
struct CompanionBuild {
    Companion entry;  // has no root yet
    CompanionFiles files;
    Path licence;
    Version minor;  // as in CudaEvidence
};

// Joins the packages of each version, and settles each build's CUDA. `wanted_cuda` may be empty; otherwise it picks
// among a source's builds, and decides for one that does not say. Throws when a source ends up in no build.
std::vector<CompanionBuild> assemble_builds(const Context& context, const std::vector<CompanionPart>& parts,
                                            const Version& wanted_cuda);

}  // namespace cudaenv
