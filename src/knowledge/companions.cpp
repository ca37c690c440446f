#include "knowledge/companions.hpp"

namespace cudaenv {
namespace {

Strings in_lower_case(Strings texts) {
    for (auto& text : texts) text = lower(text);
    return texts;
}

CompanionKind kind_in(const Value& row) {
    CompanionKind kind{.name = row.text("name"),
                       .library = row.text("library"),
                       .header = row.text("header"),
                       .files = in_lower_case(row.texts("files")),
                       .not_files = in_lower_case(row.texts("not_files")),
                       .header_folders = row.texts("header_folders"),
                       .programs = row.texts("programs"),
                       .version_headers = row.texts("version_headers"),
                       .version_macros = row.texts("version_macros"),
                       .variables = row.texts("variables"),
                       .version_function = row.text_or("version_function"),
                       .version_call = row.text_or("version_call", "returns"),
                       .cuda_marker = row.text_or("cuda_marker"),
                       .cuda_function = row.text_or("cuda_function"),
                       .whole_major_from = version_in(row, "whole_major_from"),
                       .home = row.text_or("home", "its makers")};
    if (kind.files.empty()) kind.files = in_lower_case({kind.library + "*", kind.header});
    if (kind.version_headers.empty()) kind.version_headers = {kind.header};
    if (kind.version_macros.size() != 3) throw row.mistake("'version_macros' must name three macros");
    if (!holds(Strings{"returns", "pointer", "property"}, kind.version_call))
        throw row.mistake("'version_call' must be returns, pointer or property");
    if (is_fixed_key(lower(kind.name)) && !is_cudnn(kind.name))
        throw row.mistake("a pin has another use for this name");
    // They become a folder's name, a key in a pin, and words of shell code.
    const auto is_word = [](std::string_view word) {
        return !word.empty() && is_letter(word[0]) &&
               std::ranges::all_of(word, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; });
    };
    const bool has_words = std::ranges::all_of(
        kind.variables, [&](const std::string& variable) { return is_word(before(variable, "=")); });
    if (!has_words || !is_word(kind.name) || contains(kind.name, "_"))
        throw row.mistake("a name holds only letters and digits, and a variable also '_'");
    return kind;
}

}  // namespace

bool CompanionKind::owns(std::string_view file_name) const {
    if (holds(header_folders, file_name) || holds(programs, before(file_name, ".exe"))) return true;
    const std::string plain = lower(file_name);
    const bool is_unix =
        plain.starts_with("lib") && (contains(plain, ".so") || plain.ends_with(".a") || plain.ends_with(".dylib"));
    if (!is_unix && !plain.ends_with(".h") && !plain.ends_with(".dll") && !plain.ends_with(".lib")) return false;
    const std::string_view stem = std::string_view(plain).substr(is_unix ? 3 : 0);
    return matches_any(files, stem) && !matches_any(not_files, stem);
}

bool CompanionKind::is_named_in(std::string_view text) const {
    const std::string plain = replace_all(lower(text), "_", "");  // as in libcusparse_lt
    return contains(plain, lower(name)) ||
           std::ranges::any_of(files, [&](const std::string& file) { return contains(plain, before(file, "*")); });
}

Version CompanionKind::cuda_key(const Version& version, const Version& cuda) const {
    const bool serves_whole_major = version >= whole_major_from;
    if (serves_whole_major && cuda[0] >= 11) return cuda.first(1);
    // By then the only CUDA 10 that was built for is 10.2, and file names shorten it.
    if (serves_whole_major && cuda == Version{10}) return {10, 2};
    return cuda.size() >= 2 ? cuda.first(2) : Version();
}

const CompanionKind& cudnn_kind() {
    static const CompanionKind kind = kind_in(Knowledge().rows("companions", "companion").front());
    return kind;
}

CompanionKinds companion_kinds(const Knowledge& knowledge) {
    ByName<CompanionKind> others;
    for (const auto& row : knowledge.rows("companions", "companion")) {
        if (!is_cudnn(row.text("name"))) others.emplace(row.text("name"), kind_in(row));
    }
    CompanionKinds kinds{cudnn_kind()};
    for (const auto& [name, kind] : others) kinds.push_back(kind);
    return kinds;
}

CompanionKind companion_kind(const Knowledge& knowledge, std::string_view name) {
    if (is_cudnn(name)) return cudnn_kind();
    Strings names;
    for (const auto& kind : companion_kinds(knowledge)) {
        if (same_ignoring_case(kind.name, name)) return kind;
        names.push_back(lower(kind.name));
    }
    throw usage_error(fmt::format("'{}' is not a library that cudaenv knows", name),
                      "write one of " + join(names, ", ") + ", or add a row to registry.d");
}

std::vector<Version> known_cuda_builds(const Knowledge& knowledge, std::string_view name, const Version& version) {
    for (const auto& row : knowledge.rows("cudnn", "cudnn_builds")) {
        if (is_cudnn(name) && row_covers(row, version)) return versions_in(row, "cuda");
    }
    return {};
}

}  // namespace cudaenv
