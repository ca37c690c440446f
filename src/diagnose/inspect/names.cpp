#include "diagnose/inspect/names.hpp"

namespace cudaenv {

const LibraryName* LibraryNames::identify(const std::string& name) {
    const auto [entry, is_new] = answers_.try_emplace(name);
    std::optional<LibraryName>& answer = entry->second;
    if (is_new) answer = identify_library(knowledge_, name);
    return answer ? &*answer : nullptr;
}

bool LibraryNames::is_from(const std::string& name, LibraryName::Supplier supplier) {
    const LibraryName* library = identify(name);
    return library != nullptr && library->supplier == supplier;
}

bool LibraryNames::is_selectable(const std::string& name) {
    return identify(name) != nullptr && !is_from(name, LibraryName::Supplier::driver);
}

}  // namespace cudaenv
