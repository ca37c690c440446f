#include "knowledge/libraries.hpp"

#include "core/choice.hpp"
#include "knowledge/companions.hpp"
#include "knowledge/releases.hpp"

namespace cudaenv {
namespace {

struct SplitName {
    LibraryName name;
    std::string suffix;  // the number as it is written: 10.0, or 112_0
};

// A wheel renames the copies inside it, as in libcudart-80664282.so.10.2.
std::string without_wheel_hash(std::string_view component) {
    const std::size_t dash = component.rfind('-');
    const bool is_renamed = dash != std::string_view::npos && is_hexadecimal(component.substr(dash + 1), 8);
    return std::string(is_renamed ? component.substr(0, dash) : component);
}

std::optional<SplitName> split_name(const std::string& file) {
    if (file.starts_with("lib") && (contains(file, ".so.") || file.ends_with(".so"))) {
        const std::string suffix(after(file, ".so."));
        return SplitName{
            {.component = without_wheel_hash(before(file, ".so").substr(3)), .number = Version::leading(suffix)},
            suffix};
    }
    if (!file.ends_with(".dll")) return std::nullopt;
    const std::string_view stem = before(file, ".dll");
    // nvJitLink_120_0.dll is the one without "64".
    const char* separator = contains(stem, "64_") ? "64_" : "_";
    const std::string suffix(after(stem, separator));
    return SplitName{
        {.component = std::string(before(stem, separator)), .windows = true, .number = Version::leading(suffix)},
        suffix};
}

std::string suffix_in(const std::string& form, const Version& series) {
    return replace_all(replace_all(form, "{major}", std::to_string(series[0])), "{minor}", std::to_string(series[1]));
}

// A real file has more fields than the name that programs ask for: libcublas.so.10.0.130, cupti64_2024.1.1.dll.
bool is_same_suffix(const std::string& known, const std::string& given) {
    return known == given || (given.starts_with(known + ".") && std::ranges::count(given, '.') >= 2);
}

bool is_listed(const Knowledge& knowledge, const std::string& table, const std::string& name) {
    const std::string plain = lower(name);
    for (const auto& row : knowledge.rows("layouts", table)) {
        for (const auto& pattern : row.rows("names")) {
            if (matches_pattern(pattern.as_text(), plain)) return true;
        }
    }
    return false;
}

// None when no toolkit has such a library.
std::optional<LibraryName> with_its_toolkits(const Knowledge& knowledge, LibraryName name, const std::string& given) {
    bool known = false;
    std::size_t longest_match = 0;
    const auto all_series = known_series(knowledge);
    for (const auto& row : knowledge.rows("libraries", "library_name")) {
        if (!matches_any(row.texts("components"), name.component)) continue;
        known = true;
        const std::string form = row.text_or(name.windows ? "windows" : "linux");
        for (const auto& series : all_series) {
            const std::string suffix = suffix_in(form, series);
            if (form.empty() || !row_covers(row, series) || !is_same_suffix(suffix, given)) continue;
            // libcublas.so.10.0.130 is 10.0's, though it starts as 10.1's libcublas.so.10 does.
            if (suffix.size() > longest_match) name.toolkits.clear();
            longest_match = std::max(longest_match, suffix.size());
            if (suffix.size() == longest_match) add_once(name.toolkits, series);
        }
    }
    std::ranges::sort(name.toolkits);
    return known ? std::optional(name) : std::nullopt;
}

}  // namespace

std::optional<LibraryName> identify_library(const Knowledge& knowledge, std::string_view file_name) {
    auto parts = split_name(lower(file_name));
    if (!parts) return std::nullopt;
    LibraryName& name = parts->name;
    for (const auto& row : knowledge.rows("libraries", "library_supplier")) {
        if (row.text("supplier") != "driver" || !matches_any(row.texts("components"), name.component)) continue;
        name.supplier = LibraryName::Supplier::driver;
        return name;
    }
    for (const auto& kind : companion_kinds(knowledge)) {
        if (!kind.owns(file_name)) continue;
        name.supplier = LibraryName::Supplier::companion;
        name.companion = kind.name;
        return name;
    }
    return with_its_toolkits(knowledge, name, parts->suffix);
}

std::string library_file_name(const Knowledge& knowledge, const std::string& component, const Version& series,
                              const System& system) {
    for (const auto& row : knowledge.rows("libraries", "library_name")) {
        const std::string form = row.text_or(system.name);
        if (form.empty() || !matches_any(row.texts("components"), component) || !row_covers(row, series)) continue;
        return system.library_file(component, suffix_in(form, series));
    }
    return {};
}

std::string describe_series(std::vector<Version> series) {
    std::ranges::sort(series);
    if (series.size() <= 1) return list_versions(series);
    return fmt::format("{} {} {}", series.front(), series.size() == 2 ? "or" : "to", series.back());
}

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
