#pragma once

#include "companions/builds.hpp"
#include "knowledge/companions.hpp"
#include "platform/files.hpp"
#include "select/context.hpp"

namespace cudaenv {

struct AddedCompanion {
    enum class Outcome { added, repaired, unchanged };
    Companion build;
    Outcome outcome = Outcome::added;
};

// Gives every build of these kinds in these archives and folders a tree of its own: all of them or, after an error,
// none. A second build of one version and CUDA major is registered for its own minor alone.
// `cuda` may be empty. The paths are absolute. `are_original`: they have NVIDIA's checksums.
std::vector<AddedCompanion> add_companions(Context& context, const CompanionKinds& kinds, const Paths& sources,
                                           const Version& cuda, bool are_original = false);

// The one build of the user's that has this name, and a version and a CUDA that agree. Those may be empty.
Companion companion_to_remove(const Catalog& catalog, const Companion& wanted);
// Returns what that has freed; none when its files are not cudaenv's, and stay.
std::optional<DiskUse> remove_companion(Context& context, const Companion& build);

}  // namespace cudaenv
