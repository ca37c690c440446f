#include "discover/recognise.hpp"

#include "platform/files.hpp"
#include "platform/host.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

// The line that `nvcc --version` prints lies in the file as it is.
Version version_inside_nvcc(const Path& nvcc) {
    constexpr std::string_view marker = "Cuda compilation tools, release ";
    constexpr std::size_t line_length = 64;
    Version version;
    read_pieces(File::open(nvcc), 2 * line_length, [&](std::string_view piece) {
        for (auto rest = after(piece, marker); !rest.empty(); rest = after(rest, marker)) {
            version = std::max(version, Version::leading(after(rest.substr(0, line_length), ", V")));
        }
        // The line may be cut at the end of a piece, and the next piece then has all of it.
        return version.empty() || contains(piece.substr(piece.size() - std::min(piece.size(), line_length)), marker);
    });
    return version;
}

// A package manager's record, named <package>-<version>...
Version package_version(const Layout& layout, const Strings& conda_names, const std::string& wheel_name) {
    Paths records;
    for (const auto& name : conda_names) append(records, find_paths(layout.root, "conda-meta/" + name + "-*.json"));
    if (layout.kind == "wheel" && !wheel_name.empty()) {
        const bool merged = name_of(layout.root) != "nvidia";
        const Path site = (merged ? layout.root.parent_path() : layout.root).parent_path();
        append(records, find_paths(site, wheel_name + (merged ? "-*.dist-info" : "_cu*-*.dist-info")));
    }
    for (const auto& record : records) {
        for (const auto& piece : split(name_of(record), '-')) {
            if (const Version version = Version::leading(piece); version.size() >= 2) return version;
        }
    }
    return {};
}

Paths version_files(const Layout& layout) {
    return {layout.root / "version.json", layout.root / "version.txt", below(layout.root, "lib/cuda/version.txt")};
}

Version stated_version(const Layout& layout) {
    for (const auto& file : version_files(layout)) {
        try {
            const auto text = read_file(file);
            if (!text) continue;
            if (file.extension() == ".txt") return Version::leading(after(decode_text(*text), "CUDA Version "));
            return Version::leading(parse_json(*text, file.string())["cuda"].text("version"));
        } catch (const Error&) {
            continue;  // the other files still tell
        }
    }
    return package_version(layout, {"cudatoolkit", "cuda-toolkit", "cuda-version"}, "");
}

Version cudart_version(const Layout& layout) {
    const std::string name = lower(name_of(real_path(layout.cudart)));
    const Version named = Version::leading(after(name, ".so."));
    if (named.size() >= 3) return named;
    const Version packaged = package_version(layout, {"cuda-cudart"}, "nvidia_cuda_runtime");
    // Up to 10.2 the name has the minor too: libcudart.so.10.0, cudart64_100.dll. Every 11.x is named 11.0.
    const std::uint32_t joined = Version::leading(after(name, "cudart64_"))[0];
    const Version series = joined >= 80 ? Version{joined / 10, joined % 10} : named;
    return first_known({packaged, series.size() == 2 && series[0] < 11 ? series : Version()});
}

Paths version_headers(const Layout& layout) {
    Paths headers;
    for (const auto& folder : layout.headers)
        append(headers, {folder.path / "cuda.h", folder.path / "cuda_runtime_api.h"});
    std::erase_if(headers, [](const Path& header) { return !is_file(header); });
    return headers;
}

// `machine` is ELF's number or PE's.
std::string architecture(std::uint64_t machine) {
    if (machine == 62 || machine == 0x8664) return "x86_64";
    if (machine == 183 || machine == 0xAA64) return "aarch64";
    if (machine == 3 || machine == 0x14C) return "x86";
    return machine == 21 ? "ppc64le" : "other";
}

std::string platform_of(const Layout& layout) {
    for (const auto& file : {layout.nvcc, layout.cudart}) {
        if (auto platform = binary_platform(file); !platform.empty()) return platform;
    }
    if (layout.nvcc.extension() == ".exe" || layout.cudart.extension() == ".dll") return "windows-x86_64";
    return "linux-" + host_architecture();
}

}  // namespace

std::string binary_platform(const Path& file) {
    if (!is_file(file)) return {};
    const File opened = File::open(file);
    const std::string start = opened.read_at(0, 64);
    if (start.size() < 64) return {};
    if (start.starts_with("\177ELF")) return "linux-" + architecture(number_at(start, 18, 2));
    if (start.starts_with("\xCF\xFA\xED\xFE") || start.starts_with("\xCA\xFE\xBA\xBE")) return "macos";
    if (!start.starts_with("MZ")) return {};
    const std::string header = opened.read_at(number_at(start, 60, 4), 6);
    if (header.size() < 6 || !header.starts_with("PE")) return {};
    return "windows-" + architecture(number_at(header, 4, 2));
}

Version header_version(const Layout& layout) {
    for (const auto& header : version_headers(layout)) {
        const char* macro = name_of(header) == "cuda.h" ? "CUDA_VERSION" : "CUDART_VERSION";
        const auto number = defined_number(File::open(header).read_at(0, std::size_t{64} << 10), macro);
        if (number) return Version::from_cuda_number(*number);
    }
    return {};
}

std::optional<Toolkit> recognise_toolkit(const Layout& layout, const Knowledge& knowledge) {
    VersionEvidence evidence{
        .stated = stated_version(layout), .cudart = cudart_version(layout), .header = header_version(layout)};
    if (!layout.nvcc.empty()) evidence.nvcc = version_inside_nvcc(layout.nvcc);
    const Release release = identify_release(knowledge, evidence);
    if (release.version.size() < 2) return std::nullopt;
    return Toolkit{.version = release.version,
                   .nvcc_version = release.nvcc == release.version ? Version() : release.nvcc,
                   .evidence = evidence.text(),
                   .root = layout.root,
                   .layout = layout.kind,
                   .platform = platform_of(layout),
                   .compiler = !layout.nvcc.empty(),
                   .headers = has_headers(layout),
                   .math_libraries = missing_math_libraries(layout, knowledge).empty()};
}

bool has_headers(const Layout& layout) {
    return std::ranges::any_of(layout.headers,
                               [](const SourceFolder& folder) { return is_file(folder.path / "cuda_runtime.h"); });
}

Strings missing_math_libraries(const Layout& layout, const Knowledge& knowledge) {
    Strings names = knowledge.texts("layouts", "math_libraries", "names");
    for (const auto& folder : layout.libraries) {
        for (const auto& file : list_folder(folder.path))
            std::erase_if(names, [&](const std::string& name) {
                return matches_pattern(this_system.library_file(lower(name), "*"), file);
            });
    }

    return names;
}

Strings missing_parts(const Layout& layout, const Knowledge& knowledge) {
    Strings parts;
    if (layout.nvcc.empty()) parts.emplace_back("nvcc");
    if (!has_headers(layout)) parts.emplace_back("the headers");
    append(parts, missing_math_libraries(layout, knowledge));
    return parts;
}

Paths version_sources(const Layout& layout) {
    Paths sources = version_files(layout);
    append(sources, version_headers(layout));
    append(sources, {layout.nvcc, layout.cudart});
    std::erase_if(sources, [](const Path& source) { return !is_file(source); });
    return sources;
}

bool is_same_release(const Toolkit& registered, const Toolkit& found) {
    // Equal evidence counts too, since a later cudaenv may know a better name for the same files.
    return found.evidence == registered.evidence || found.version.starts_with(registered.version);
}

Problem ToolkitState::problem_of(const Toolkit& toolkit) const {
    Fixes fixes{by_running("cudaenv add NEW-FOLDER"), by_running("cudaenv remove " + toolkit.name)};
    if (health == Health::changed) fixes = {by_running("cudaenv scan")};
    if (toolkit.from_site) fixes = {ask_the_site()};
    if (is_unreadable)
        return finding("toolkit-unreadable", Severity::error, fmt::format("CUDA {} {}", toolkit.name, problem),
                       {by_hand("ask its owner for access, or to run `chmod -R a+rX` on it")});
    return finding(health == Health::changed ? "toolkit-changed" : "toolkit-moved", Severity::error,
                   fmt::format("CUDA {} {}", toolkit.name, problem), fixes);
}

ToolkitState examine_toolkit(const Toolkit& toolkit, const Knowledge& knowledge) {
    const auto layout = read_layout(toolkit.root, knowledge);
    const auto found = layout ? recognise_toolkit(*layout, knowledge) : std::nullopt;
    if (const Path closed = layout && found ? Path() : first_unreadable(toolkit.root); !closed.empty())
        return {.problem = fmt::format("cannot be read: you have no permission for {}", closed), .is_unreadable = true};
    if (!layout || !found)
        return {.problem = fmt::format("has been moved or deleted: it is no longer at {}", toolkit.root)};
    if (is_same_release(toolkit, *found)) return {Health::ok, *layout, *found};
    const char* change = found->version > toolkit.version ? "upgraded" : "replaced";
    return {Health::changed, *layout, *found,
            fmt::format("has been {} in place: {} now holds {}", change, toolkit.root, found->version)};
}

Version cublas_version(const SourceFolders& libraries) {
    for (const auto& folder : libraries) {
        // The shortest name is the link that programs follow. A patch leaves the earlier file beside the new one.
        const Paths names = find_paths(folder.path, "libcublas.so.*");
        if (names.empty()) continue;
        const Path file = real_path(std::ranges::min(names, {}, [](const Path& name) { return name.size(); }));
        return Version::leading(after(name_of(file), ".so."));
    }
    return {};
}

std::string patch_record(const Patch& patch) {
    return fmt::format("CUDA Patch Version {}.{}", patch.toolkit, patch.number);
}

std::vector<Patch> missing_patches(const Knowledge& knowledge, const Toolkit& toolkit) {
    const auto all = known_patches(knowledge, toolkit.version, toolkit.platform);
    const auto layout = all.empty() ? std::nullopt : read_layout(toolkit.root, knowledge);
    if (!layout) return {};
    const std::string records = decode_text(read_file(toolkit.root / "version.txt").value_or(""));
    const Version cublas = cublas_version(layout->libraries);
    std::vector<Patch> missing;
    for (const auto& patch : all) {
        if (contains(records, patch_record(patch)) || (!patch.cublas.empty() && cublas >= patch.cublas)) {
            std::erase_if(missing, [&](const Patch& earlier) { return earlier.changes == patch.changes; });
        } else {
            missing.push_back(patch);
        }
    }
    return missing;
}

std::string list_patches(const std::vector<Patch>& patches) {
    Strings titles;
    for (const auto& patch : patches) titles.push_back(patch.title());
    return join(titles, ", ");
}

Fixes how_to_patch(const std::vector<Patch>& patches, bool is_ours) {
    Strings addresses;
    for (const auto& patch : patches) addresses.push_back(patch.url);
    if (!is_ours) return {by_hand("download and run " + join(addresses, " and "))};
    return {by_running(fmt::format("cudaenv install {} --accept-license{}", patches.front().toolkit,
                                   std::ranges::all_of(patches, &Patch::confirmed) ? "" : " --allow-unverified"))};
}

}  // namespace cudaenv
