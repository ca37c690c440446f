#pragma once

#include "core/lock_file.hpp"
#include "install/conda.hpp"
#include "install/nvidia_source.hpp"
#include "install/sources.hpp"
#include "machine/driver.hpp"

namespace cudaenv {

// The flags of the commands that install.
struct InstallOptions {
    std::string source;    // empty leaves it to CUDAENV_SOURCE
    std::string platform;  // empty for this machine's
    std::string profile;   // empty when none was named
    Strings components;    // beyond the profile
    bool host_compiler = false;
    bool locked = false;
    bool accepts_licence = false;
    bool allows_unverified = false;
    bool dry_run = false;
    std::optional<Path> mirror;  // the folder to fill, in place of installing

    // Then this machine's store and GPUs do not count.
    bool is_for_elsewhere() const { return mirror || !platform.empty(); }
    bool names_components() const { return !profile.empty() || !components.empty(); }
    bool installs() const { return !dry_run && !mirror; }
};

struct InstallRequest {
    InstallOptions options;
    InstallSource source = InstallSource::nvidia;
    Choice choice;
    Path installer;                // a file to unpack, in place of all the rest
    std::optional<LockFile> lock;  // one that agrees with the choice
    bool wants_toolkit = true;     // else only the companions, for the choice's CUDA; one with no version is the newest
    bool wants_compiler = false;   // a runtime-only toolkit does not count as installed
    bool wants_math_libraries = false;  // nor does one without cuBLAS and the like
    bool insists_on_source = false;     // a toolkit from elsewhere does not count as installed
    std::optional<Driver> driver;       // of the machine that will run it, if that is another
    bool settles_for_runtime = false;   // with `wants_compiler`: where the source has no nvcc, the rest will do
    // A GCC too, if nvcc would refuse the usual compiler. When none can be had, that is only a warning.
    bool wants_fitting_gcc = false;
};

// As NVIDIA spells it.
std::string platform_of(const InstallRequest& request);

// What is missing, and where it comes from.
struct InstallPlan {
    Version cuda;  // of the toolkit, whether it is here or to be fetched; empty for an installer
    std::optional<Package> toolkit;
    ByName<Package> companions;
    std::vector<Patch> patches;         // the install does not depend on these, so downloads() leaves them out
    CondaPlan conda;                    // what comes from there is also among the packages above, with no parts
    std::optional<Toolkit> registered;  // the toolkit, when it is here already
    bool stores_compiler = false;       // the toolkit gets a host compiler: conda's, or else this one
    Path compiler;
    std::string compiler_refusal;  // why it gets one that nobody named. The install does not depend on that one
    Path installer;
    Strings licences;
    Problems warnings;
    std::string source_lacks;  // a sentence; empty when the toolkit is whole
    Fixes other_sources;       // for when a download fails

    // The toolkit, under the name CUDA, and the companions.
    ByName<Package> packages() const;
    std::vector<Download> downloads() const;
    bool has_only_patches() const {
        return packages().empty() && installer.empty() && !conda.compiler && !stores_compiler;
    }
};

// It changes nothing, and prints nothing.
InstallPlan plan_install(const Context& context, const InstallRequest& request);

// Throws when the disk is too small for the downloads and what they unpack to.
void check_free_space(const Context& context, const InstallPlan& plan, const Reporter& reporter);
// Returns the toolkit, if the plan has one.
std::optional<Toolkit> carry_out(Context& context, const InstallPlan& plan, const Reporter& reporter);
// Leaves a folder that works as CUDAENV_MIRROR.
void fill_mirror(const Context& context, const InstallPlan& plan, const Path& folder, const Reporter& reporter);

// Throws for a name, and for `system`.
void require_version(const Spec& spec);
// These throw, with what there is instead, when there is no such release.
Package require_toolkit(NvidiaSource& source, const Spec& spec, const std::string& platform, const Strings& components);
Package require_companion(NvidiaSource& source, const Companion& wanted, const std::string& platform,
                          const Version& limit = {});

}  // namespace cudaenv
