// Running the user's micromamba, mamba or conda, with only the options that all three have.
#pragma once

#include "install/conda.hpp"
#include "knowledge/knowledge.hpp"

namespace cudaenv::conda {

Path find_manager(const Variables& variables);
// For a command in a message: its name if that is on PATH, else its path.
std::string name_to_type(const Path& manager, const Variables& variables);

// What a new environment with these specs would hold.
CondaPackages solve(const Context& context, const Path& manager, const Strings& specs);

// The version of each build that matches, with what it depends on. Empty when the manager does not say.
std::vector<std::pair<Version, Strings>> search(const Context& context, const Path& manager, const std::string& spec);

// Makes `folder` an empty environment. `create` would refuse or wipe a folder that has a file of ours in it, and would
// list it in ~/.conda/environments.txt.
void make_empty_prefix(const Path& folder);

// These take exactly the given builds, and none of their dependencies.
// What the manager prints is a detail for the reporter.
void download_packages(const Context& context, const Path& manager, const CondaPackages& packages,
                       const Reporter& reporter);
void link_packages(const Context& context, const Path& manager, const CondaPackages& packages, const Path& prefix,
                   const Reporter& reporter);

// For an empty version, the row of the newest toolkits.
const Value& toolkit_row(const Knowledge& knowledge, const Version& cuda);
const Value& companion_row(const Knowledge& knowledge, const std::string& name);
// Throws on a platform for which conda-forge has none.
const Value& host_compiler_row(const Knowledge& knowledge);

}  // namespace cudaenv::conda
