#pragma once

#include "core/plan.hpp"
#include "select/context.hpp"

namespace cudaenv {

// What `gcc`, `msvc` and `arch` in a choice come to.

// In a folder of compilers/, once that is whole. It holds the place of its g++.
inline constexpr const char* compiler_marker = ".cudaenv-compiler";
// There from the start, so that what a kill leaves is known to be cudaenv's.
inline constexpr const char* compiler_claim = ".cudaenv-installing";

struct StoredGcc {
    Version version;
    Path folder;
    Path program;
};
// Oldest first.
std::vector<StoredGcc> stored_compilers(const Store& store);

// A g++ of a major from `oldest` to `newest` in the user's store or the site's. The newest is taken.
std::optional<Path> find_stored_gcc(const Context& context, std::uint64_t oldest, std::uint64_t newest);
// The same for one major, and also on this machine.
std::optional<Path> find_gcc(const Context& context, const Version& major, const Path& toolkits_own = {});

// A pin serves both systems.
inline const Version& named_compiler(const Choice& choice) {
    return on_windows ? choice.msvc : choice.gcc;
}

// The named or the stored one; may be empty. Throws when the choice names one that is not there.
Path host_compiler_of(const Context& context, const Selection& selection);

bool can_build_for(const Knowledge& knowledge, const Version& toolkit, const Version& capability);

// Throws for an architecture that the toolkit cannot build for.
Assignments architecture_variables(const Context& context, const Selection& selection);

}  // namespace cudaenv
