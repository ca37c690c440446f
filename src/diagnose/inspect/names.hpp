#pragma once

#include "knowledge/libraries.hpp"

namespace cudaenv {

// identify_library(), with each answer remembered.
class LibraryNames {
public:
    explicit LibraryNames(const Knowledge& knowledge) : knowledge_(knowledge) {}

    const Knowledge& knowledge() const { return knowledge_; }
    // Null when it is not NVIDIA's.
    const LibraryName* identify(const std::string& name);
    bool is_from(const std::string& name, LibraryName::Supplier supplier);
    // Whether a toolkit or cuDNN supplies it, so that the selection can.
    bool is_selectable(const std::string& name);

private:
    const Knowledge& knowledge_;
    std::map<std::string, std::optional<LibraryName>> answers_;
};

}  // namespace cudaenv
