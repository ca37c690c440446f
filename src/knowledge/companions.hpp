#pragma once

#include "core/choice.hpp"
#include "knowledge/knowledge.hpp"

namespace cudaenv {

// A row of registry/companions.toml, which says what each field means.
struct CompanionKind {
    std::string name;
    std::string library;
    std::string header;
    Strings files;
    Strings not_files;
    Strings header_folders;
    Strings programs;
    Strings version_headers;
    Strings version_macros;
    Strings variables;
    std::string version_function;
    std::string version_call;
    std::string cuda_marker;
    std::string cuda_function;
    Version whole_major_from;
    std::string home;

    // A header, library or program of it, judged by its name.
    bool owns(std::string_view file_name) const;
    // Whether the name of a package or a folder speaks of it.
    bool is_named_in(std::string_view text) const;
    // The CUDA that a build belongs to: a major, or a major.minor. Empty when the minor matters and `cuda` has none.
    Version cuda_key(const Version& version, const Version& cuda) const;
};
using CompanionKinds = std::vector<CompanionKind>;

// Its row cannot be replaced, since what is stored depends on it.
const CompanionKind& cudnn_kind();
// cuDNN comes first.
CompanionKinds companion_kinds(const Knowledge& knowledge);
// Throws a usage error for a name that is not known.
CompanionKind companion_kind(const Knowledge& knowledge, std::string_view name);

// The CUDA builds that this version is known to have. Others may exist.
std::vector<Version> known_cuda_builds(const Knowledge& knowledge, std::string_view name, const Version& version);

}  // namespace cudaenv
