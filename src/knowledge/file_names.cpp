#include "knowledge/file_names.hpp"

namespace cudaenv {
namespace {

bool is_listed(const Knowledge& knowledge, const std::string& table, const std::string& name) {
    const std::string plain = lower(name);
    for (const auto& row : knowledge.rows("layouts", table)) {
        for (const auto& pattern : row.rows("names")) {
            if (matches_pattern(pattern.as_text(), plain)) return true;
        }
    }
    return false;
}

}  // namespace

std::string tool_name(const std::string& file_name) {
    return lower(file_name).ends_with(".exe") ? file_name.substr(0, file_name.size() - 4) : file_name;
}

bool is_cuda_tool(const Knowledge& knowledge, const std::string& name) {
    return is_listed(knowledge, "tools", tool_name(name));
}

bool is_cuda_header(const Knowledge& knowledge, const std::string& name) {
    return is_listed(knowledge, "header_files", name);
}

bool is_cuda_library(const Knowledge& knowledge, const std::string& name) {
    return is_listed(knowledge, "library_files", name.starts_with("lib") ? name.substr(3) : name);
}

}  // namespace cudaenv
