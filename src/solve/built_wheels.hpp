#pragma once

#include "solve/candidates.hpp"

namespace cudaenv {

// Wheels that a package's own makers have compiled against PyTorch.

// False for the releases of such a package that are plain Python. `day` is the project's, if it has one.
bool has_compiled_code(const Knowledge& knowledge, const Requirement& asked, const std::string& day);

struct MakersWheels {
    std::string page;            // empty when they have none for this build
    bool serves_pip = false;     // the page is one for --find-links
    bool needs_toolkit = false;  // there could be such a page, and there is none
};
MakersWheels makers_wheels(const Knowledge& knowledge, const Requirement& asked, const Candidate& build,
                           const Question& question);

// The releases of PyTorch that spare the compiling, if any is known.
std::optional<VersionRange> releases_with_wheels(const Knowledge& knowledge, const Requirement& asked,
                                                 const std::string& day, const Question& question);

}  // namespace cudaenv
