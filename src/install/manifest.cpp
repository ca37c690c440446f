#include "install/manifest.hpp"

#include "core/lock_file.hpp"

namespace cudaenv {

std::optional<Part> part_in_manifest(const Value& manifest, const std::string& folder, const std::string& component,
                                     const std::string& platform, const std::string& variant) {
    const Value& for_platform = manifest[component][platform];
    const Value& archive = variant.empty() ? for_platform : for_platform[variant];
    if (!archive.has("relative_path")) return std::nullopt;

    const std::string path = Path(folder + archive.text("relative_path")).lexically_normal().generic_string();
    if (!is_plain_path(path))
        throw archive.mistake(fmt::format("the path of {} leads out of NVIDIA's folders", component));
    const Checksum checksum{"sha256", lower(archive.text("sha256"))};
    if (!is_checksum(checksum.kind, checksum.hex))
        throw archive.mistake(fmt::format("the sha256 of {} is not one", component));
    const bool size_is_text = archive["size"].kind() == Value::Kind::text;
    const auto size = parse_number(size_is_text ? archive.text("size") : std::to_string(archive.number("size")));
    return Part{component, {nvidia_downloads + path, checksum, size.value_or(0)}};
}

std::vector<Version> labels_in_listing(std::string_view listing) {
    constexpr std::string_view marker = "redistrib_";
    std::vector<Version> labels;
    for (auto rest = after(listing, marker); !rest.empty(); rest = after(rest, marker)) {
        if (const auto label = Version::parse(before(rest.substr(0, 32), ".json"))) add_once(labels, *label);
    }
    return labels;
}

}  // namespace cudaenv
