#pragma once

#include "knowledge/knowledge.hpp"

// The rows of registry/conda.toml.
namespace cudaenv::conda {

// For an empty version, the row of the newest toolkits.
const Value& toolkit_row(const Knowledge& knowledge, const Version& cuda);
const Value& cudnn_row(const Knowledge& knowledge);
// Throws on a platform for which conda-forge has none.
const Value& host_compiler_row(const Knowledge& knowledge);

}  // namespace cudaenv::conda
