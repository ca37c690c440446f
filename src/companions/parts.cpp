#include "companions/parts.hpp"

#include "archive/entry_names.hpp"
#include "archive/unpack.hpp"
#include "discover/recognise.hpp"
#include "platform/files.hpp"
#include "platform/progress.hpp"

namespace cudaenv {
namespace {

// A package's content and its description go into one folder each, side by side.
Placement place_entry(const CompanionKinds& kinds, const std::string& path) {
    using Action = Placement::Action;
    const std::string name = name_of(path);
    const auto beside = [&](const char* folder) { return join_entry_path(entry_folder(path), folder); };
    if (matches_any({"data.tar*", "pkg-*.tar.zst"}, name)) return {Action::unpack, beside("payload")};
    if (matches_any({"control.tar*", "info-*.tar.zst"}, name)) return {Action::unpack, beside("about")};
    const Strings packages{"*.deb", "*.rpm", "*.whl",    "*.conda",  "*.zip",
                           "*.tgz", "*.txz", "*.tar.gz", "*.tar.xz", "*.tar.bz2"};
    // macOS adds a `._` file of attributes for every file that it packs.
    if (name.starts_with("._")) return {Action::skip, path};
    const auto is_named = [&](const CompanionKind& kind) { return kind.is_named_in(name); };
    if (std::ranges::none_of(kinds, is_named) || !matches_any(packages, name)) return {Action::write, path};
    return {matches_any({"*-samples*", "*-doc*"}, name) ? Action::skip : Action::unpack, path};
}

// Not cudnn-10.0-linux, which is an archive's own folder.
bool is_layout_folder(const CompanionKind& kind, const std::string& name) {
    return matches_any({"include", "lib", "lib64", "bin", "x64", "targets", "*-linux", "*-linux-gnu"}, name) &&
           !kind.is_named_in(name);
}

// Where a folder of files belongs: `cuda/lib64` to `cuda`, and `v9.1/bin/12.4/x64` to `v9.1` and CUDA 12.4.
struct Owner {
    Path root;
    Version cuda;
    bool operator==(const Owner&) const = default;
};

Owner owner_of(const CompanionKind& kind, const Path& folder, const Path& top) {
    Owner owner{folder};
    for (; owner.root != top; owner.root = owner.root.parent_path()) {
        const auto cuda = Version::parse(name_of(owner.root));
        if (cuda && is_layout_folder(kind, name_of(owner.root.parent_path()))) {
            owner.cuda = *cuda;
        } else if (!is_layout_folder(kind, name_of(owner.root))) {
            break;
        }
    }
    return owner;
}

void find_folders(const CompanionKind& kind, const Path& folder, const Path& top, int depth, Paths& found) {
    constexpr int deepest = 12;
    throw_if_interrupted();
    const Strings names = list_folder(folder);
    // Other projects have files called cudnn*.h too, but not in these places.
    if (std::ranges::any_of(names, [&](const std::string& name) { return kind.owns(name); }) &&
        (owner_of(kind, folder, top).root != folder || !find_companion_files(kind, {folder}).version().empty())) {
        found.push_back(folder);
    }
    if (depth == deepest) return;
    for (const auto& name : names) {
        const Path inner = folder / name;
        if (!is_folder(inner)) continue;
        if (!is_link(inner) || (is_layout_folder(kind, name) && !is_within(real_path(folder), real_path(inner))))
            find_folders(kind, inner, top, depth + 1, found);
    }
}

// From `folder` up to `top`.
Paths folders_around(Path folder, const Path& top) {
    Paths folders{folder};
    while (folder != top) folders.push_back(folder = folder.parent_path());
    return folders;
}

// What a package calls itself, which survives a renamed download.
Strings package_names(const CompanionKind& kind, const Path& folder) {
    Strings names;
    if (is_file(folder / "debian-binary")) {
        const std::string control = "\n" + read_file(folder / "about" / "control").value_or("");
        const auto field = [&](const char* label) { return trim(before(after(control, label), "\n")); };
        names.push_back(fmt::format("{}_{}", field("\nPackage:"), field("\nVersion:")));
    }
    // A conda package says which CUDA it is for among what it depends on.
    Paths records = find_paths(folder, "conda-meta/*" + lower(kind.name) + "-*.json");
    for (const char* place : {"about/info/index.json", "info/index.json"}) append(records, find_paths(folder, place));
    for (const auto& record : is_cudnn(kind.name) || records.size() != 1 ? Paths() : records) {
        for (const auto& need : parse_json(read_file(record).value_or(""), record.string()).texts("depends")) {
            const auto number = need.find_first_of("0123456789");
            if (!matches_any({"cuda-version *", "cudatoolkit *"}, need) || number == std::string::npos) continue;
            const Version cuda = Version::leading(std::string_view(need).substr(number));
            names.push_back(fmt::format("{}/cuda{}", lower(kind.name), cuda.first(2)));
        }
    }
    const Paths wheels = find_paths(folder, "*" + lower(kind.name) + "*.dist-info");
    if (wheels.size() == 1) names.push_back(name_of(wheels.front()));
    return names;
}

Path find_licence(const CompanionKind& kind, const Paths& folders) {
    for (const auto& folder : folders) {
        for (const char* pattern :
             {"*SLA*", "LICENSE*", "share/doc/*{}*/copyright", "share/*/*{}*/LICENSE*", "*{}*.dist-info/L*",
              "*{}*.dist-info/licenses/*", "info/licenses/*", "about/info/licenses/*"}) {
            for (const auto& file : find_paths(folder, replace_all(pattern, "{}", lower(kind.name)))) {
                if (is_file(file)) return real_path(file);
            }
        }
    }
    return {};
}

CompanionPart describe_part(const CompanionKind& kind, const Path& source, const Path& top, const Owner& owner,
                            const Paths& folders) {
    const Paths around = folders_around(owner.root, top);
    CompanionPart part{.kind = kind, .source = source, .folders = folders, .licence = find_licence(kind, around)};
    part.files = find_companion_files(kind, folders);
    if (!owner.cuda.empty()) part.names.push_back(fmt::format("{}/cuda{}", lower(kind.name), owner.cuda));
    for (const auto& folder : around) {
        append(part.names, package_names(kind, folder));
        part.names.push_back(name_of(folder == top ? source : folder));
    }
    return part;
}

std::vector<CompanionPart> find_parts(const CompanionKind& kind, const Path& source, const Path& top) {
    Paths folders;
    find_folders(kind, top, top, 0, folders);
    std::vector<Owner> owners;
    for (const auto& folder : folders) add_once(owners, owner_of(kind, folder, top));
    std::vector<CompanionPart> parts;
    for (const auto& owner : owners) {
        Paths own = folders;
        std::erase_if(own, [&](const Path& folder) { return owner_of(kind, folder, top) != owner; });
        parts.push_back(describe_part(kind, source, top, owner, own));
    }
    return parts;
}

// Empty for headers and static libraries.
std::string platform_of(const CompanionPart& part) {
    if (!part.files.library.empty()) return binary_platform(part.files.library);
    for (const auto& [place, file] : part.files.places) {
        if (std::string platform = binary_platform(file); !platform.empty()) return platform;
    }
    return {};
}

void keep_this_platform(std::vector<CompanionPart>& parts) {
    const Path source = parts.front().source;
    const std::string name = parts.front().kind.name;
    std::string foreign;
    std::erase_if(parts, [&](const CompanionPart& part) {
        const std::string platform = platform_of(part);
        if (platform.empty() && !part.files.library.empty()) {
            throw Error(fmt::format("{} in {} is not a library", name_of(part.files.library), source),
                        {by_hand(fmt::format("download {} again, and give the archive as it is", name))});
        }
        if (platform.empty() || platform == host_platform()) return false;
        foreign = platform;
        return true;
    });
    const auto has_library = [](const CompanionPart& part) { return !part.files.library.empty(); };
    if (foreign.empty() || std::ranges::any_of(parts, has_library)) return;
    throw Error(fmt::format("{} is {} for {}, and this machine is {}", source, name, foreign, host_platform()),
                {by_hand(fmt::format("download the build for {}", host_platform()))});
}

}  // namespace

Version CompanionPart::version() const {
    if (!files.version().empty()) return files.version();
    for (const auto& name : names) {
        // libcudnn9-static-cuda-12_9.1.0.70-1_amd64.deb
        for (const auto& field : split(replace_all(kind.is_named_in(name) ? name : "", "_", "-"), '-')) {
            if (const Version named = Version::leading(field); named.size() >= 3) return named.first(3);
        }
    }
    return {};
}

std::vector<CompanionPart> read_parts(const CompanionKinds& kinds, const Path& source, const Path& scratch,
                                      bool is_original) {
    const bool is_archive = !is_folder(source);
    if (is_archive) {
        unpack_archive({source}, scratch,
                       {.place = [&](const std::string& path) { return place_entry(kinds, path); },
                        .on_read = start_progress(name_of(source), stamp_of(source).size),
                        .is_original = is_original});
    }
    std::vector<CompanionPart> all;
    Strings names;
    Strings sought;
    for (const auto& kind : kinds) {
        auto parts = find_parts(kind, source, real_path(is_archive ? scratch : source));
        if (!parts.empty()) keep_this_platform(parts);
        append(all, parts);
        names.push_back(kind.name);
        append(sought, {kind.header, this_system.library_file(kind.library, "*")});
    }
    if (!all.empty()) return all;
    const std::string download = kinds.size() == 1 ? fmt::format("download {} itself from {}", names[0], kinds[0].home)
                                                   : "download the library itself";
    throw Error(
        fmt::format("there is no {} in {}", join(names, " or "), source),
        {by_hand(is_archive ? download : "give the folder that holds include/ and lib/, or the archives by name")},
        {"looked for " + join(sought, ", ")});
}

}  // namespace cudaenv
