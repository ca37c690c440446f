#pragma once

#include "download/download.hpp"

namespace cudaenv {

inline constexpr const char* nvidia_downloads = "https://developer.download.nvidia.com";
inline constexpr const char* installer_component = "installer";

struct Part {
    std::string component;
    Download download;
};

// One release of the toolkit or of a companion, for one platform, as files to fetch.
struct Package {
    Version version;
    std::vector<Part> parts;
    // The manifest that listed them, if one did; a mirror needs it too.
    Download manifest;
    std::string manifest_text;

    bool is_installer() const { return parts.size() == 1 && parts.front().component == installer_component; }
    bool is_wheels() const { return !parts.empty() && parts.front().download.is_from_index; }
    std::vector<Download> downloads() const {
        std::vector<Download> all;
        for (const auto& part : parts) all.push_back(part.download);
        return all;
    }
};

// The error for what a source does not have. Whoever catches it names the sources that do.
inline constexpr const char* lacking_in_source = "not-in-source";
Error not_in_source(std::string cause, Strings facts = {});

// The release that `wanted` means: a pin may give nvcc's number.
Version as_release(const Knowledge& knowledge, const Version& wanted);

// A download from before NVIDIA's manifests: a toolkit's installer, or a cuDNN.
struct LegacyDownload {
    Version version;
    Version cuda;          // of a cuDNN, as cuda_key() gives it
    std::string platform;  // as NVIDIA spells it: linux-x86_64, linux-sbsa, windows-x86_64
    Download download;     // with the strongest checksum that is known
};

// For every platform, oldest first; one entry for each version, CUDA and platform.
std::vector<LegacyDownload> legacy_toolkits(const Knowledge& knowledge);
std::vector<LegacyDownload> legacy_cudnn(const Knowledge& knowledge);

// The archive of one component for one platform; none when the manifest has none.
// `folder` is the manifest's own, such as /compute/cuda/redist/. `variant` is cuDNN's further level, such as cuda12.
std::optional<Part> part_in_manifest(const Value& manifest, const std::string& folder, const std::string& component,
                                     const std::string& platform, const std::string& variant = {});

// The labels of the manifests that a folder's listing names, in HTML or any other text.
std::vector<Version> labels_in_listing(std::string_view listing);

// This machine, as NVIDIA's manifests spell it.
std::string nvidia_platform(const Version& toolkit);

// The components of a profile and of those below it.
Strings profile_components(const Knowledge& knowledge, const std::string& profile);

// What NVIDIA, or the mirror, has. Each listing and manifest is fetched once.
class NvidiaSource {
public:
    explicit NvidiaSource(const Context& context) : context_(context) {}

    // Oldest first. Where the server cannot be listed, those that are built in.
    std::vector<Version> toolkit_releases(const std::string& platform);
    std::vector<Version> cudnn_releases(const std::string& platform);
    // Why a listing could not be had; empty when all could.
    const std::string& listing_problem() const { return listing_problem_; }

    // The releases that were passed over, since neither their manifest nor the registry says which CUDA they are for.
    const std::vector<Version>& unnamed_releases() const { return unnamed_releases_; }

    // The newest release that starts with `spelled`, with those of `components` that it has.
    std::optional<Package> find_toolkit(const Version& spelled, const std::string& platform, const Strings& components);
    // Likewise, with the toolkit's version as `cuda`. It prefers one below `limit`, which may be empty.
    std::optional<Package> find_companion(const Companion& wanted, const std::string& platform,
                                          const Version& limit = {});

    // Whether this release comes in components; the earlier ones are one installer.
    bool has_components(const Version& toolkit) const;

    // Whether NVIDIA has manifests for this companion.
    bool publishes(const std::string& name) const;
    // Where the licence of "cuda" or of a companion can be read.
    std::string licence(const std::string& product) const;

private:
    const Value& service(const std::string& product) const;
    // Newest first.
    std::vector<Version> labels(const std::string& product, const Version& wanted);
    std::optional<Package> from_manifest(const std::string& product, const Version& label, const Strings& components,
                                         const std::string& platform, const std::string& variant);
    std::optional<Package> build_for(const std::string& product, const Version& label, const Version& toolkit,
                                     const std::string& platform);
    std::optional<Package> newest_companion(const Companion& wanted, const std::string& platform, const Version& limit);

    const Context& context_;
    std::map<std::string, std::vector<Version>> listings_;
    std::map<std::string, std::optional<std::string>> manifests_;
    std::string listing_problem_;
    std::vector<Version> unnamed_releases_;
};

}  // namespace cudaenv
