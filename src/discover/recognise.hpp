#pragma once

#include "core/catalog.hpp"
#include "discover/layout.hpp"
#include "knowledge/releases.hpp"

namespace cudaenv {

// Reads a toolkit's version from its files, running none of them. The result has no name yet.
// None when nothing gives a version.
std::optional<Toolkit> recognise_toolkit(const Layout& layout, const Knowledge& knowledge);

// What an ELF, PE or Mach-O file runs on, spelled as host_platform() is. Empty for any other file.
std::string binary_platform(const Path& file);

bool has_headers(const Layout& layout);
// The major.minor that they state. Empty when there are none.
Version header_version(const Layout& layout);
Strings missing_math_libraries(const Layout& layout, const Knowledge& knowledge);
// The parts of a whole toolkit that are not there, such as "nvcc", "the headers" and "cuBLAS".
Strings missing_parts(const Layout& layout, const Knowledge& knowledge);

// The files that recognise_toolkit() reads.
Paths version_sources(const Layout& layout);

bool is_same_release(const Toolkit& registered, const Toolkit& found);

inline Fix ask_the_site() {
    return by_hand("ask whoever keeps CUDAENV_SITE to run `cudaenv scan` there");
}

enum class Health { ok, missing, changed };

// A registered toolkit as it is on the disk now.
struct ToolkitState {
    Health health = Health::missing;
    Layout layout;
    Toolkit found;

    // "is no longer at ...", "was upgraded in place to ..."; empty when it is well.
    std::string problem;
    bool is_unreadable = false;  // it may well be there

    // The same with its name and the fix.
    Problem problem_of(const Toolkit& toolkit) const;
};
ToolkitState examine_toolkit(const Toolkit& toolkit, const Knowledge& knowledge);

// The version in the name of the file that libcublas.so leads to. Empty when there is none, as on Windows.
Version cublas_version(const SourceFolders& libraries);

// The line that NVIDIA's patches add to version.txt.
std::string patch_record(const Patch& patch);

// Those that neither its version.txt nor its cuBLAS shows it to have, and that no later one has made needless.
std::vector<Patch> missing_patches(const Knowledge& knowledge, const Toolkit& toolkit);

// Such as "patch 1 (cuBLAS), patch 2 (ptxas)".
std::string list_patches(const std::vector<Patch>& patches);

// `is_ours`: cudaenv installed the toolkit.
Fixes how_to_patch(const std::vector<Patch>& patches, bool is_ours);

}  // namespace cudaenv
