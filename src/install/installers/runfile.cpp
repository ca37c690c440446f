
#include "install/installers/payload.hpp"
#include "platform/files.hpp"
#include "store/staging.hpp"

namespace cudaenv {
namespace {

constexpr std::size_t longest_script = std::size_t{1} << 20;

Strings runfile_rule(std::string_view key) {
    return installer_rules("runfile_parts").texts(key);
}

bool is_left_out(std::string_view path) {
    return std::ranges::any_of(runfile_rule("left_out"), [&](const std::string& pattern) {
        return matches_pattern(pattern, path) || matches_pattern(pattern + "/*", path);
    });
}

bool is_wanted(std::string_view path) {
    if (path.starts_with("run_files/")) return matches_any(runfile_rule("nested"), path);
    if (!path.starts_with("builds/")) return !is_left_out(path);
    const std::string_view component = before(after(path, "/"), "/");
    if (matches_any(runfile_rule("notes"), component)) return true;
    return matches_any(runfile_rule("components"), component) &&
           !matches_any(runfile_rule("other_components"), component) && !is_left_out(after(after(path, "/"), "/"));
}

std::string choose_runfile_part(const std::string& path) {
    if (matches_any(runfile_rule("launchers"), path)) return "builds/launchers/bin/" + name_of(path);
    return is_wanted(path) ? path : std::string();
}

// The patches wrap their files in folders whose names follow no rule.
std::string choose_patch_part(const std::string& path) {
    if (matches_any(runfile_rule("nested"), name_of(path))) return name_of(path);
    const Strings tops = runfile_rule("patched_folders");
    for (std::string_view rest = path; contains(rest, "/"); rest = after(rest, "/")) {
        if (matches_any(runfile_rule("other_components"), before(rest, "/")) || is_left_out(rest)) break;
        if (rest.starts_with("lib/")) return "lib64/" + std::string(after(rest, "/"));
        if (holds(tops, before(rest, "/"))) return std::string(rest);
    }
    return {};
}

Payload runfile_payload(const Path& runfile) {
    const auto [label, payload] = parse_makeself_header(File::open(runfile).read_at(0, longest_script));
    if (matches_any(runfile_rule("driver_labels"), label)) {
        throw Error(fmt::format("{} installs NVIDIA's driver, not a CUDA toolkit", runfile),
                    {by_running("cudaenv list --remote", "to see the toolkits")}, {"cudaenv never touches the driver"});
    }
    if (!payload) {
        throw Error(fmt::format("{} is a script that is cut off, or is not one of NVIDIA's runfiles", runfile),
                    {by_hand("download it again, or name a version instead, as in: cudaenv install 10.2")});
    }
    require_whole(runfile, *payload);
    return *payload;
}

std::optional<Path> nested_runfile(const Path& folder) {
    for (const auto& pattern : runfile_rule("nested")) {
        if (const Paths found = find_paths(folder, pattern); !found.empty()) return found.front();
    }
    return std::nullopt;
}

// Some components reach the target's folders through links, and others, such as cuBLAS 10, have real folders of the
// same names. With the links made first, both end up in one place.
void link_target_folders(const Path& builds, const Path& toolkit) {
    const Paths targets = find_paths(builds, "*/targets/*-linux");
    if (!this_system.has_symbolic_links || targets.empty()) return;
    const Path target = Path("targets") / targets.front().filename();
    for (const auto& [link, folder] : {std::pair{"include", "include"}, std::pair{"lib64", "lib"}}) {
        make_folders(toolkit / target / folder);
        make_link(target / folder, toolkit / link);
    }
}

void merge_builds(const Path& builds, const Path& toolkit) {
    link_target_folders(builds, toolkit);
    for (const auto& name : list_folder(builds)) {
        const Path part = builds / name;
        if (is_link(part)) continue;
        if (is_folder(part)) {
            merge_tree(part, toolkit);
        } else if (matches_any(runfile_rule("notes"), name)) {
            move_path(part, toolkit / name);
        }
    }
}

bool has_builds(const Path& folder) {
    return is_folder(folder / "builds") && !is_link(folder / "builds");
}

}  // namespace

bool is_extracted_runfile(const Path& folder) {
    return nested_runfile(folder) || (has_builds(folder) && !find_paths(folder, "builds/*/bin/nvcc").empty());
}

void unpack_runfile(const Installer& installer, const Path& scratch, const Path& toolkit, const Reporter& reporter) {
    const Path outer = scratch / "outer";
    const bool is_extracted = is_folder(installer.path);
    if (!is_extracted) unpack_parts(installer, runfile_payload(installer.path), choose_runfile_part, outer, reporter);
    make_folders(toolkit);
    if (const auto nested = nested_runfile(is_extracted ? installer.path : outer)) {
        unpack_parts({*nested, installer.is_original}, runfile_payload(*nested), choose_runfile_part, scratch / "inner",
                     reporter);
        merge_tree(scratch / "inner", toolkit);
        return;
    }
    if (is_extracted) {
        const auto choose = [](const std::string& path) { return choose_runfile_part("builds/" + path); };
        copy_parts(installer.path / "builds", choose, outer, reporter);
    }
    if (has_builds(outer)) {
        merge_builds(outer / "builds", toolkit);
    } else {
        merge_tree(outer, toolkit);  // the nested runfile itself was given
    }
}

void unpack_patch_runfile(const Installer& patch, const Path& scratch, const Path& toolkit, const Reporter& reporter) {
    Path files = scratch / "outer";
    unpack_parts(patch, runfile_payload(patch.path), choose_patch_part, files, reporter);
    if (const auto nested = nested_runfile(files)) {
        files = scratch / "inner";
        unpack_parts({*nested, patch.is_original}, runfile_payload(*nested), choose_patch_part, files, reporter);
    }
    merge_tree(files, toolkit);
}

}  // namespace cudaenv
