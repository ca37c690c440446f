#include "project/requirement.hpp"

#include <functional>

#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

constexpr const char* name_characters = "abcdefghijklmnopqrstuvwxyz0123456789-_.";
constexpr std::uint32_t lowest_joined_cuda = 70;

Error not_a_requirement(std::string_view text) {
    return usage_error(fmt::format("'{}' is not a requirement", excerpt(text)),
                       "write it as pip does, such as tensorflow-gpu==1.4.0 or torch==2.4.0+cu121");
}

std::string_view name_at_start(std::string_view text) {
    return text.substr(0, text.find_first_not_of(name_characters));
}

// PaddlePaddle writes its build for CUDA 11.2 as 2.4.2.post112. Before 2.0, post107 was CUDA 10 with cuDNN 7.
void read_build_from_post(std::string_view version, Requirement& requirement) {
    const std::uint32_t number = Version::leading(after(version, ".post"))[0];
    if (!requirement.package.starts_with("paddlepaddle") || number < lowest_joined_cuda) return;
    requirement.range.local = fmt::format("cu{}", requirement.range.allows_some_of({1}) ? number / 10 * 10 : number);
}

// A wheel's file name holds its version and its build. Any other address gives a name at most.
void read_address(std::string_view address, Requirement& requirement) {
    requirement.address = address;
    const std::string plain = replace_all(replace_all(lower(address), "%2b", "+"), "\\", "/");
    std::string_view path = std::string_view(plain).substr(0, plain.find_first_of("#?["));
    if (path.ends_with('/')) path.remove_suffix(1);
    if (contains(path, ".git@")) path = before(path, ".git@");
    std::string_view file = path.substr(path.rfind('/') + 1);
    if (file.ends_with(".whl")) {
        const std::string version(before(after(file, "-"), "-"));
        requirement.range = parse_pip_range("==" + version).value_or(VersionRange());
        const std::string_view folder = path.substr(0, path.size() - file.size());
        if (requirement.range.local.empty() && (!cuda_in(folder).empty() || names_other_hardware(folder)))
            requirement.range.local = folder;
        file = before(file, "-");
    }
    if (file.ends_with(".git")) file = before(file, ".git");
    if (requirement.package.empty())
        requirement.package = leading_name(contains(plain, "egg=") ? after(plain, "egg=") : file);
}

// As in [version='>=2.1,<2.2', build=*cuda*]. Only a value in quotes may hold a comma or a blank.
std::string_view in_brackets(std::string_view text, const std::string& key) {
    const std::string_view value = after(after(text, "["), key + "=");
    if (value.starts_with('"') || value.starts_with('\'')) return before(value.substr(1), value.substr(0, 1));
    return value.substr(0, value.find_first_of(", ]"));
}

}  // namespace

std::string normal_name(std::string_view name) {
    return replace_all(replace_all(lower(trim(name)), "_", "-"), ".", "-");
}

std::string leading_name(std::string_view text) {
    return normal_name(name_at_start(lower(trim(text))));
}

Version cuda_in(std::string_view word) {
    for (auto at = word.find("cu"); at != std::string_view::npos; at = word.find("cu", at + 1)) {
        std::string_view rest = word.substr(at + 2);
        if (rest.starts_with("da")) rest.remove_prefix(rest.starts_with("da-") ? 3 : 2);
        const Version version = Version::leading(rest);
        if (version[0] == 0 || (at > 0 && is_letter(word[at - 1]))) continue;
        // 92 is 9.2 and 121 is 12.1, but 11 and 11x are a major.
        return version[0] < lowest_joined_cuda ? version.first(2) : Version{version[0] / 10, version[0] % 10};
    }
    return {};
}

bool names_other_hardware(std::string_view word) {
    std::string letters = replace_all(lower(word), "amd64", " ");
    std::ranges::replace_if(letters, std::not_fn(is_letter), ' ');
    return std::ranges::any_of(split(letters, ' '), [](const std::string& piece) {
        return holds(Strings{"cpu", "cpuonly", "rocm", "amd", "xpu", "tpu", "npu", "mps", "metal"}, piece);
    });
}

Version Requirement::cuda() const {
    Strings words{range.local, package};
    append(words, extras);
    for (const auto& word : words) {
        if (const Version version = cuda_in(word); !version.empty()) return version;
    }
    return {};
}

bool Requirement::is_without_cuda() const {
    return cuda().empty() && (names_other_hardware(range.local) || std::ranges::any_of(extras, names_other_hardware));
}

Requirement parse_requirement(std::string_view written) {
    // A password may hold a semicolon, or by chance a word such as cu118.
    const std::string text = without_secrets(written);
    Requirement requirement{.text = std::string(trim(before(text, ";"))),
                            .marker = plain_ascii_forms(after(text, ";"))};
    std::string typed = plain_ascii_forms(requirement.text);
    std::erase_if(typed, [](char c) { return contains("\"'()", {&c, 1}); });
    const std::string plain = lower(trim(typed));
    const std::string_view name = name_at_start(plain);
    std::string_view rest = trim(std::string_view(plain).substr(name.size()));
    if (plain.starts_with('.') || rest.find_first_of("/\\:+") == 0 || name.ends_with(".whl")) {
        read_address(trim(typed), requirement);
        return requirement;
    }
    requirement.package = normal_name(name);
    if (rest.starts_with('[') && contains(rest, "]")) {
        for (const auto& extra : split(before(rest.substr(1), "]"), ','))
            requirement.extras.push_back(normal_name(extra));
        rest = trim(after(rest, "]"));
    }
    const auto range = rest.starts_with('@') ? VersionRange() : parse_pip_range(rest);
    if (name.empty() || !range) throw not_a_requirement(requirement.text);
    requirement.range = *range;
    read_build_from_post(rest, requirement);
    if (rest.starts_with('@')) read_address(trim(after(typed, "@")), requirement);
    return requirement;
}

Requirement parse_conda_requirement(std::string_view text) {
    const std::string plain = lower(plain_ascii_forms(text));
    const std::string_view name = name_at_start(trim(plain));
    const std::string_view rest = trim(before(trim(plain).substr(name.size()), "["));
    // The build follows the version, after a blank or a single =.
    std::size_t end = rest.find_first_of("0123456789*");
    while (end < rest.size() &&
           !(contains(" =", rest.substr(end, 1)) && !contains("<>=!~,| ", rest.substr(end - 1, 1))))
        ++end;
    std::string_view version = rest.substr(0, end) == "=*" ? "" : rest.substr(0, end);
    if (contains(after(plain, "["), "version=")) version = in_brackets(plain, "version");
    Requirement requirement = requirement_of(name, version);
    requirement.text = trim(text);
    requirement.range.local = end < rest.size() ? rest.substr(end + 1) : in_brackets(plain, "build");
    return requirement;
}

Requirement requirement_of(std::string_view name, std::string_view version) {
    Requirement requirement{.text = std::string(trim(fmt::format("{} {}", name, version))),
                            .package = normal_name(name)};
    const auto range = parse_loose_range(lower(version));
    if (name.empty() || !range) throw not_a_requirement(requirement.text);
    requirement.range = *range;
    read_build_from_post(version, requirement);
    return requirement;
}

}  // namespace cudaenv
