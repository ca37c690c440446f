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

std::string LibraryNames::file_name(const std::string& component, const Version& series, bool windows) const {
    for (const auto& row : knowledge_.rows("libraries", "library_name")) {
        const std::string form = row.text_or(windows ? "windows" : "linux");
        if (form.empty() || !matches_any(row.texts("components"), component) || !row_covers(row, series)) continue;
        const std::string number =
            replace_all(replace_all(form, "{major}", std::to_string(series[0])), "{minor}", std::to_string(series[1]));
        return windows ? fmt::format("{}64_{}.dll", component, number) : fmt::format("lib{}.so.{}", component, number);
    }
    return {};
}

}  // namespace cudaenv
