#pragma once

#include "select/context.hpp"
#include "util/reporter.hpp"

namespace cudaenv {

struct CondaPackage {
    std::string name;
    std::string version;
    std::uint64_t download_size = 0;  // zero when it is in the manager's cache
    std::string build;
    std::string address;      // of its file; empty when the manager has not said
    bool is_located = false;  // the manager gave that with the package to link, and so knows its cached copy by it
};
// In the order in which the manager would link them.
using CondaPackages = std::vector<CondaPackage>;

std::uint64_t download_size_of(const CondaPackages& packages);

// What goes into one folder.
struct CondaPiece {
    Version version;
    CondaPackages packages;
};

// What the user's micromamba, mamba or conda would install from conda-forge.
struct CondaPlan {
    Path manager;  // empty while nothing has been solved
    std::string profile;
    Strings wanted;  // those of the toolkit's packages that must be there; the others only come with them
    std::optional<CondaPiece> toolkit;
    ByName<CondaPiece> companions;
    std::optional<CondaPiece> compiler;
    Problems warnings;

    // Piece by piece, each sorted by name.
    CondaPackages packages() const;
};

// The warning that goes with a toolkit of which conda-forge has only the libraries.
Problem lack_of_nvcc(const Version& cuda);

// The code of an error that says so. Any other may be the network's.
inline constexpr const char* not_in_channel = "not-in-channel";

// These add to the plan, and change nothing in the store.

// Where there is a `limit`, a version below it is preferred.

// `cudnn` may be empty. It is solved with the toolkit, which then gets the libraries that it loads.
void solve_toolkit(const Context& context, const Spec& spec, const std::string& profile, const Version& cudnn,
                   const Version& limit, CondaPlan& plan);
// With no version: the newest that this system's libstdc++ can load.
void solve_companion(const Context& context, const Companion& wanted, const Version& limit, CondaPlan& plan);
// The newest GCC of these majors.
void solve_compiler(const Context& context, std::uint64_t oldest, std::uint64_t newest, CondaPlan& plan);

// A toolkit of that release that cudaenv has from conda already is completed in place.
Toolkit install_conda_toolkit(Context& context, const CondaPlan& plan, const Reporter& reporter);
// These return the build, and the g++.
Companion install_conda_companion(Context& context, const CondaPlan& plan, const Companion& wanted,
                                  const Reporter& reporter);
Path install_conda_compiler(const Context& context, const CondaPlan& plan, const Reporter& reporter);

}  // namespace cudaenv
