#pragma once

#include "install/installers.hpp"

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

// Whether `folder` is what `7z x` makes of a Windows installer.
bool is_extracted_windows_installer(const Path& folder);

// As unpack_installer(), from a Windows installer or such a folder, on any system. It leaves checking the result to
// the caller.
void unpack_windows_installer(const Installer& installer, const Path& scratch, const Path& toolkit,
                              const Reporter& reporter);

}  // namespace cudaenv
