#pragma once

#include "knowledge/knowledge.hpp"

namespace cudaenv {

// Which names are CUDA's, in a folder that holds other software too.
bool is_cuda_tool(const Knowledge& knowledge, const std::string& name);
bool is_cuda_header(const Knowledge& knowledge, const std::string& name);
bool is_cuda_library(const Knowledge& knowledge, const std::string& name);

// nvcc for nvcc.exe.
std::string tool_name(const std::string& file_name);

}  // namespace cudaenv
