#pragma once

#include "cli/command.hpp"
#include "workflows/install.hpp"

namespace cudaenv {

// What the commands that install share.

// `own`, then --source, --accept-license, --allow-unverified, --dry-run, --download-only, --platform, --verbose and
// --json.
std::vector<Option> install_options(std::vector<Option> own);
Option source_option();
Option profile_option();
Option platform_option(const std::string& help);
// --profile, --component, --host-compiler and --locked.
std::vector<Option> toolkit_options();
InstallOptions read_install_options(const Context& context, const Arguments& arguments);

// Whether a word that could be a version means a file, though that may be missing.
bool names_a_file(const std::string& word);
// Throws if it does, with the command that takes a file. `companion` may be empty.
void refuse_library_file(const std::string& word, const std::string& companion);

// One shape, whatever the source. Until the toolkit is installed, its name and the like are null.
Value json_of(const InstallReport& report);

// For a command that does nothing else.
int run_install(Context& context, const Arguments& arguments, const InstallRequest& request);

}  // namespace cudaenv
