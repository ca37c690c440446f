#pragma once

#include "archive/unpack.hpp"
#include "install/installers.hpp"
#include "util/text.hpp"
#include "util/value.hpp"

namespace cudaenv {

// Where an installer's archive lies. The file may be too short to hold it.
struct Payload {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;

    bool operator==(const Payload&) const = default;
};

struct MakeselfHeader {
    std::string label;
    std::optional<Payload> payload;  // none when the script does not say, or ends early
};

// These read the first bytes of a file, whatever they are, and never throw.

MakeselfHeader parse_makeself_header(std::string_view start);

// The 7z archive inside a self-extracting program.
std::optional<Payload> find_7z_payload(std::string_view start);

// The first cabinet in a whole Windows Installer package; empty when there is none.
std::string cabinet_in_msi(std::string_view package);

// Where an entry of an installer goes; empty when it is left out.
using PartChooser = std::function<std::string(const std::string& path)>;

// A table of registry/installers.toml.
const Value& installer_rules(const std::string& table);

// These put the chosen parts into the new folder `parts`.
void unpack_parts(const Installer& installer, const Payload& payload, const PartChooser& choose, const Path& parts,
                  const Reporter& reporter);
void copy_parts(const Path& folder, const PartChooser& choose, const Path& parts, const Reporter& reporter);

void require_whole(const Path& installer, const Payload& payload);

// Whether `folder` is what a runfile holds.
bool is_extracted_runfile(const Path& folder);

// As unpack_installer(), from a runfile or such a folder. It leaves checking the result to the caller.
void unpack_runfile(const Installer& installer, const Path& scratch, const Path& toolkit, const Reporter& reporter);
void unpack_patch_runfile(const Installer& patch, const Path& scratch, const Path& toolkit, const Reporter& reporter);

// Whether `folder` is what `7z x` makes of a Windows installer.
bool is_extracted_windows_installer(const Path& folder);

// As unpack_installer(), from a Windows installer or such a folder, on any system. It leaves checking the result to
// the caller.
void unpack_windows_installer(const Installer& installer, const Path& scratch, const Path& toolkit,
                              const Reporter& reporter);

}  // namespace cudaenv
