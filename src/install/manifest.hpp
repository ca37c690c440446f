#pragma once

#include "install/package.hpp"

namespace cudaenv {

// The archive of one component for one platform; none when the manifest has none.
// `folder` is the manifest's own, such as /compute/cuda/redist/. `variant` is cuDNN's further level, such as cuda12.
std::optional<Part> part_in_manifest(const Value& manifest, const std::string& folder, const std::string& component,
                                     const std::string& platform, const std::string& variant = {});

// The labels of the manifests that a folder's listing names, in HTML or any other text.
std::vector<Version> labels_in_listing(std::string_view listing);

}  // namespace cudaenv
