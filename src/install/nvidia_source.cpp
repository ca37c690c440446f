#include "install/nvidia_source.hpp"

#include "core/lock_file.hpp"
#include "discover/layout.hpp"
#include "download/transfer.hpp"
#include "knowledge/companions.hpp"
#include "machine/serving_cudnn.hpp"

namespace cudaenv {
namespace {

std::vector<Version> sorted_releases(std::vector<Version> labels, const std::vector<LegacyDownload>& legacy,
                                     const std::string& platform) {
    for (const auto& download : legacy) {
        if (download.platform == platform) labels.push_back(download.version);
    }
    std::vector<Version> releases;
    for (const auto& label : labels) add_once(releases, label.first(3));
    std::ranges::sort(releases);
    return releases;
}

// Spares fetching a manifest that is known to have no such build.
bool may_have_build(const Knowledge& knowledge, const std::string& name, const Version& version,
                    const Version& toolkit) {
    const auto keys = known_cuda_builds(knowledge, name, version);
    return keys.empty() ? toolkit[0] >= 11
                        : std::ranges::any_of(keys, [&](const Version& key) { return toolkit.starts_with(key); });
}

// For a manifest that names no CUDA. Empty when it is not known.
std::vector<Version> cuda_of_unnamed_build(const Knowledge& knowledge, const std::string& product,
                                           const Version& label) {
    for (const auto& row : knowledge.rows("redist", "unnamed_build")) {
        if (same_ignoring_case(row.text("product"), product) && row_covers(row, label)) return versions_in(row, "cuda");
    }
    return known_cuda_builds(knowledge, product, label);
}

LegacyDownload download_in(const Value& row) {
    const Version version = version_in(row, "version");
    if (version.size() < 2) throw row.mistake("a download needs a version such as 10.0.130");
    const std::string& url = row.text("url");
    if (!contains(url, "://") || url.ends_with('/')) throw row.mistake("url must be the whole address of a file");
    return {version, {}, row.text("platform"), {url, checksum_in(row)}};
}

LegacyDownload cudnn_in(const Value& row) {
    LegacyDownload cudnn = download_in(row);
    cudnn.cuda = cudnn_kind().cuda_key(cudnn.version, version_in(row, "cuda"));
    if (cudnn.cuda.empty()) throw row.mistake("a cuDNN needs the CUDA that it was built for, such as cuda = \"10.0\"");
    return cudnn;
}

std::vector<LegacyDownload> first_of_each(const std::vector<Value>& rows, LegacyDownload (*read)(const Value&)) {
    std::map<std::tuple<Version, Version, std::string>, LegacyDownload> sorted;
    for (const auto& row : rows) {
        const LegacyDownload entry = read(row);
        sorted.try_emplace({entry.version, entry.cuda, entry.platform}, entry);
    }
    std::vector<LegacyDownload> downloads;
    downloads.reserve(sorted.size());
    for (const auto& [key, entry] : sorted) downloads.push_back(entry);
    return downloads;
}

}  // namespace

Error not_in_source(std::string cause, Strings facts) {
    return {{std::move(cause), {}, std::move(facts), lacking_in_source}, exit_status::failed};
}

Version as_release(const Knowledge& knowledge, const Version& wanted) {
    for (const auto& release : known_releases(knowledge)) {
        if (!wanted.empty() && release.nvcc == wanted) return release.version;
    }
    return wanted;
}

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

std::string nvidia_platform(const Version& toolkit) {
    // From CUDA 13 on, Jetson takes the Arm servers' files too.
    const bool as_arm_server = host_target() == "sbsa-linux" || toolkit[0] >= 13;
    return as_arm_server && host_platform() == "linux-aarch64" ? "linux-sbsa" : host_platform();
}

Strings profile_components(const Knowledge& knowledge, const std::string& profile) {
    Strings components;
    for (const char* name : {"minimal", "default", "full"}) {
        for (const auto& row : knowledge.rows("redist", "profile")) {
            for (const auto& component : row.text("name") == name ? row.texts("components") : Strings())
                add_once(components, component);
        }
        if (profile == name) break;
    }
    return components;
}

const Value& NvidiaSource::service(const std::string& product) const {
    for (const auto& row : context_.knowledge().rows("redist", "redist")) {
        if (same_ignoring_case(row.text("product"), product)) return row;
    }
    throw Error(fmt::format("it is not known where {} is published", product));
}

bool NvidiaSource::publishes(const std::string& name) const {
    return std::ranges::any_of(context_.knowledge().rows("redist", "redist"),
                               [&](const Value& row) { return same_ignoring_case(row.text("product"), name); });
}

bool NvidiaSource::has_components(const Version& toolkit) const {
    return toolkit >= version_in(service("cuda"), "from");
}

std::string NvidiaSource::licence(const std::string& product) const {
    return service(product).text("licence");
}

std::vector<Version> NvidiaSource::labels(const std::string& product, const Version& wanted) {
    const Value& row = service(product);
    const Version first = version_in(row, "from");
    if (wanted < first.first(wanted.size())) return {};
    if (!listings_.contains(product)) {
        std::vector<Version>& listed = listings_[product];
        try {
            listed = labels_in_listing(fetch_text(context_, nvidia_downloads + row.text("folder")).value_or(""));
            if (listed.empty()) listing_problem_ = "the server lists no releases";
        } catch (const Error& error) {
            throw_if_interrupted();
            listing_problem_ = error.what();
        }
        if (listed.empty()) listed = versions_in(row, "labels");
    }
    auto found = listings_[product];
    std::erase_if(found, [&](const Version& label) { return label < first || !label.starts_with(wanted); });
    if (wanted.size() >= 3) add_once(found, wanted);
    std::ranges::sort(found, std::greater());
    return found;
}

std::vector<Version> NvidiaSource::toolkit_releases(const std::string& platform) {
    return sorted_releases(labels("cuda", {}), legacy_toolkits(context_.knowledge()), platform);
}

std::vector<Version> NvidiaSource::cudnn_releases(const std::string& platform) {
    return sorted_releases(labels("cudnn", {}), legacy_cudnn(context_.knowledge()), platform);
}

std::optional<Package> NvidiaSource::from_manifest(const std::string& product, const Version& label,
                                                   const Strings& components, const std::string& platform,
                                                   const std::string& variant) {
    const std::string& folder = service(product).text("folder");
    const std::string url = fmt::format("{}{}redistrib_{}.json", nvidia_downloads, folder, label);
    if (!manifests_.contains(url)) manifests_.emplace(url, fetch_text(context_, url));
    const auto& text = manifests_.at(url);
    if (!text) return std::nullopt;

    Package package{.version = label.first(3), .manifest = {url}, .manifest_text = *text};
    const Value manifest = parse_json(*text, "the manifest " + package.manifest.file_name());
    Strings wanted = components;
    for (const auto& row : context_.knowledge().rows("redist", "split_component")) {
        if (holds(wanted, row.text("component")) && !manifest.has(row.text("component")))
            add_once(wanted, row.text("earlier_in"));
    }
    for (const auto& component : wanted) {
        if (auto part = part_in_manifest(manifest, folder, component, platform, variant))
            package.parts.push_back(std::move(*part));
    }
    return package.parts.empty() ? std::nullopt : std::optional(package);
}

std::optional<Package> NvidiaSource::find_toolkit(const Version& spelled, const std::string& platform,
                                                  const Strings& components) {
    const Version wanted = as_release(context_.knowledge(), spelled);
    for (const auto& label : labels("cuda", wanted)) {
        if (auto package = from_manifest("cuda", label, components, platform, "")) return package;
    }
    // A mirror that lacks 11.8 must not be answered with a download of 11.4.
    if (wanted.size() < 2 && (wanted.empty() || wanted[0] >= version_in(service("cuda"), "from")[0]))
        return std::nullopt;
    std::optional<Package> newest;
    for (const auto& legacy : legacy_toolkits(context_.knowledge())) {
        if (legacy.platform == platform && legacy.version.starts_with(wanted))
            newest = {legacy.version, {{installer_component, legacy.download}}};
    }
    return newest;
}

std::optional<Package> NvidiaSource::build_for(const std::string& product, const Version& label, const Version& toolkit,
                                               const std::string& platform) {
    const Strings component{service(product).text_or("component", product)};
    if (auto named = from_manifest(product, label, component, platform, fmt::format("cuda{}", toolkit[0])))
        return named;
    auto package = from_manifest(product, label, component, platform, "");
    const auto served = cuda_of_unnamed_build(context_.knowledge(), product, label);
    if (package && served.empty()) add_once(unnamed_releases_, label);
    const bool fits = std::ranges::any_of(served, [&](const Version& cuda) { return toolkit.starts_with(cuda); });
    return fits ? package : std::nullopt;
}

std::optional<Package> NvidiaSource::newest_companion(const Companion& wanted, const std::string& platform,
                                                      const Version& limit) {
    const Knowledge& knowledge = context_.knowledge();
    const std::string product = lower(wanted.name);
    const Version version = wanted.version.first(3);
    const Version& toolkit = wanted.cuda;
    const bool has_manifests = toolkit >= version_in(service(product), "cuda_from");
    for (const auto& label : has_manifests ? labels(product, version) : std::vector<Version>()) {
        if (!may_have_build(knowledge, product, label, toolkit) || !is_below_limit(label, limit)) continue;
        auto package = build_for(product, label, toolkit, platform);
        if (!package) continue;
        package->parts.front().component = product;
        return package;
    }
    std::optional<Package> newest;
    for (const auto& legacy : is_cudnn(product) ? legacy_cudnn(knowledge) : std::vector<LegacyDownload>()) {
        if (legacy.platform == platform && legacy.version.starts_with(version) && toolkit.starts_with(legacy.cuda) &&
            is_below_limit(legacy.version, limit))
            newest = {legacy.version.first(3), {{product, legacy.download}}};
    }
    return newest;
}

std::optional<Package> NvidiaSource::find_companion(const Companion& wanted, const std::string& platform,
                                                    const Version& limit) {
    auto package = newest_companion(wanted, platform, limit);
    return package || limit.empty() ? package : newest_companion(wanted, platform, {});
}

std::vector<LegacyDownload> legacy_toolkits(const Knowledge& knowledge) {
    return first_of_each(knowledge.rows("downloads", "legacy_toolkit"), download_in);
}

std::vector<LegacyDownload> legacy_cudnn(const Knowledge& knowledge) {
    return first_of_each(knowledge.rows("downloads", "legacy_cudnn"), cudnn_in);
}

}  // namespace cudaenv
