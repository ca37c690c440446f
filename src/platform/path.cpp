#include "platform/path.hpp"

namespace cudaenv {

bool is_within(const Path& path, const Path& folder) {
    const Path relative = path.lexically_normal().lexically_relative(folder.lexically_normal());
    return !relative.empty() && *relative.begin() != "..";
}

Strings to_strings(const Paths& paths) {
    Strings texts;
    for (const auto& path : paths) texts.push_back(path.string());
    return texts;
}

}  // namespace cudaenv
