#pragma once

#include "core/version.hpp"
#include "platform/path.hpp"

namespace cudaenv {

// Which toolkit someone asked for.
struct Spec {
    enum class Kind { system, latest, version, name };
    Kind kind = Kind::system;
    std::string text = "system";  // in its plain spelling: "CUDA 10.0" is "10.0"
    Version version;

    static Spec parse(std::string_view typed);
    bool operator==(const Spec&) const = default;
};

// Which cuDNN: the newest that fits, none at all, or a version.
struct CudnnSpec {
    bool none = false;
    Version version;

    static CudnnSpec parse(std::string_view typed);
    bool is_automatic() const { return !none && version.empty(); }
    // Empty when automatic.
    std::string text() const { return none ? "none" : version.text(); }
    bool operator==(const CudnnSpec&) const = default;
};

enum class LibraryPath { automatic, on, off };
LibraryPath parse_library_path(std::string_view typed);
std::string to_text(LibraryPath setting);

// The three settings, which always come from one place.
struct Choice {
    Spec toolkit;
    CudnnSpec cudnn;
    LibraryPath library_path = LibraryPath::automatic;
    bool operator==(const Choice&) const = default;
};

enum class Origin { argument, shell, project, global, site, system };
std::string to_text(Origin origin);

// A choice with the reason that it was made, so that every message can give it.
struct Request {
    Choice choice;
    Origin origin = Origin::system;
    Path file;
    Version locked_toolkit;
    Version locked_cudnn;
    Strings warnings;
};

// Letters, digits, '.', '-' and '_', so that a name is safe as a folder and in every shell.
bool is_valid_name(std::string_view name);

// A version as people write it after `product`: 10.0, v10.0, cuda-10.0, "CUDA 10.0".
std::optional<Version> parse_labelled_version(std::string_view typed, std::string_view product);

}  // namespace cudaenv
