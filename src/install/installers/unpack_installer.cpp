#include "archive/unpack.hpp"
#include "discover/recognise.hpp"
#include "install/installers.hpp"
#include "install/installers/payload.hpp"
#include "knowledge/knowledge.hpp"
#include "platform/files.hpp"
#include "store/staging.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

// A table of registry/installers.toml.
const Value& installer_rules(const std::string& table) {
    static const Knowledge built_in;
    return built_in.rows("installers", table).front();
}

void require_whole(const Path& installer, const Payload& payload) {
    const std::uint64_t size = stamp_of(installer).size;
    const std::uint64_t present = size - std::min(size, payload.offset);
    if (present >= payload.size) return;
    throw Error(fmt::format("{} is cut off: its last {} are missing", installer, human_size(payload.size - present)),
                {by_hand("download it again")});
}

// Where an entry of an installer goes; empty when it is left out.
using PartChooser = std::function<std::string(const std::string& path)>;

// This and the next put the chosen parts into the new folder `parts`.
void unpack_parts(const Installer& installer, const Payload& payload, const PartChooser& choose, const Path& parts,
                  const Reporter& reporter) {
    UnpackOptions options{.is_original = installer.is_original};
    options.on_read = reporter.start_bar("Unpacking " + name_of(installer.path), payload.size);
    options.place = [&](const std::string& path) {
        const std::string place = choose(path);
        return Placement{place.empty() ? Placement::Action::skip : Placement::Action::write, place};
    };
    unpack_archive({installer.path, payload.offset, payload.size}, parts, options);
}

void copy_parts(const Path& folder, const PartChooser& choose, const Path& parts, const Reporter& reporter) {
    const Path root = real_path(folder);
    const auto advance = reporter.start_bar("Copying " + name_of(root), 0);
    make_folders(parts);
    walk_tree(root, [&](const Path& file) {
        throw_if_interrupted();
        const std::string place = choose(file.lexically_relative(root).generic_string());
        if (place.empty()) return;
        const Path copy = below(parts, place);
        make_folders(copy.parent_path());
        if (!this_system.has_symbolic_links || !is_link(file)) {
            copy_regular_file(file, copy);
            advance(stamp_of(copy).size);
        } else if (const Path target = read_link(file); target.is_relative()) {
            make_link(target, copy);
        }
    });
}

// Runfiles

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
    return is_real_folder(folder / "builds");
}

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

// Windows installers

constexpr std::size_t longest_program = std::size_t{16} << 20;
constexpr const char* nvtx_folder = "+nvtx";

Strings exe_rule(std::string_view key) {
    return installer_rules("windows_installer_parts").texts(key);
}

// Each component gets one folder, whatever its depth, since two of them may bring the same file.
std::string choose_exe_part(const std::string& path) {
    if (matches_any(exe_rule("notes"), path)) return "+/" + path;
    if (matches_any(exe_rule("nvtx_package"), path)) return fmt::format("{}/{}.msi", nvtx_folder, quick_hash(path));
    std::string component(before(path, "/"));
    std::string_view inside = after(path, "/");
    if (matches_any(exe_rule("other_components"), component) || matches_any(exe_rule("left_out"), path)) return {};

    const auto is_wanted = [&] {
        return matches_any(exe_rule("folders"), before(inside, "/")) || matches_any(exe_rule("notes"), inside);
    };
    if (!is_wanted() && matches_any(exe_rule("two_levels"), component)) {
        component += "+" + std::string(before(inside, "/"));
        inside = after(inside, "/");
    }
    return is_wanted() ? fmt::format("{}/{}", component, inside) : std::string();
}

Payload exe_payload(const Path& installer) {
    const auto payload = find_7z_payload(File::open(installer).read_at(0, longest_program));
    if (!payload) {
        throw Error(fmt::format("{} is a program with no archive inside", installer),
                    {by_hand("download the local installer, or name a version, as in: cudaenv install 10.2")},
                    {"a network installer fetches the toolkit only when it is run, and cudaenv runs no installer",
                     "if 7-Zip can open it: 7z x FILE -oFOLDER, then: cudaenv install FOLDER"});
    }
    require_whole(installer, *payload);
    return *payload;
}

// Old PyTorch loads NVTX's DLL. The toolkit works without it, so a failure is only a warning.
void add_nvtx(const Path& package, const Path& toolkit, const Reporter& reporter) {
    try {
        const Path cabinet = package.string() + ".cab";
        const Path files = package.string() + ".files";
        File::create(cabinet).write(cabinet_in_msi(read_file(package).value_or("")));
        unpack_archive({cabinet}, files);
        for (const auto& place : exe_rule("nvtx_files")) {
            const Paths found = find_paths(files, name_of(place) + "*");
            if (found.empty() || is_present(below(toolkit, place))) continue;
            make_folders(below(toolkit, place).parent_path());
            move_path(found.front(), below(toolkit, place));
        }
    } catch (const Error& error) {
        throw_if_interrupted();
        reporter.warn({"NVTX, which an old PyTorch needs, is left out", {}, {error.what()}});
    }
}

// Which of the two it is

Fix name_a_version() {
    return by_running("cudaenv install VERSION", "to let cudaenv download it");
}

const System& system_of_folder(const Path& folder) {
    if (is_extracted_windows_installer(folder)) return windows_system;
    if (is_extracted_runfile(folder)) return linux_system;
    throw Error(fmt::format("{} is not an unpacked CUDA installer", folder),
                {by_hand("give the installer's file, or the folder that `7z x` made of it"),
                 by_running("cudaenv add " + as_typed(folder), "for an installed toolkit")});
}

const System& system_of_file(const Path& file) {
    const std::string start = File::open(file).read_at(0, 4096);
    if (start.starts_with("MZ")) return windows_system;
    if (start.starts_with("#!")) return linux_system;
    if (start.empty()) throw Error(fmt::format("{} is empty", file), {by_hand("download it again")});
    if (trim(decode_text(start)).starts_with('<')) {
        throw Error(fmt::format("{} is a web page, not an installer", file),
                    {by_hand("download it with a browser"), name_a_version()},
                    {"the download saved a login or error page in place of the file"});
    }
    throw Error(fmt::format("{} is neither a runfile nor a Windows installer", file),
                {by_hand("download NVIDIA's \"runfile (local)\" or \"exe (local)\""), name_a_version(),
                 by_running("cudaenv cudnn add FILE", "for a cuDNN")});
}

Error for_another_system(const Path& installer, std::string_view system) {
    return Error(fmt::format("{} is an installer for {}, and this machine is {}", installer, system, host_platform()),
                 {by_hand("download the one for this machine"), name_a_version()});
}

void require_this_system(const Path& installer) {
    const System& system = is_folder(installer) ? system_of_folder(installer) : system_of_file(installer);
    if (system != this_system) throw for_another_system(installer, system.title);
}

}  // namespace

bool is_extracted_windows_installer(const Path& folder) {
    return std::ranges::any_of(Strings{"compiler/bin/nvcc.exe", "nvcc/bin/nvcc.exe", "cuda_nvcc/*/bin/nvcc.exe"},
                               [&](const std::string& pattern) { return !find_paths(folder, pattern).empty(); });
}

void unpack_windows_installer(const Installer& installer, const Path& scratch, const Path& toolkit,
                              const Reporter& reporter) {
    const Path parts = scratch / "parts";
    if (is_folder(installer.path)) {
        copy_parts(installer.path, choose_exe_part, parts, reporter);
    } else {
        unpack_parts(installer, exe_payload(installer.path), choose_exe_part, parts, reporter);
    }
    make_folders(toolkit);
    for (const auto& name : list_folder(parts)) {
        if (name != nvtx_folder) merge_tree(parts / name, toolkit);
    }
    for (const auto& package : find_paths(parts / nvtx_folder, "*.msi")) add_nvtx(package, toolkit, reporter);
}

bool unpack_installer(const Installer& installer, const Path& scratch, const Path& toolkit, const Reporter& reporter) {
    require_this_system(installer.path);
    make_folders(scratch);
    (on_windows ? unpack_windows_installer : unpack_runfile)(installer, scratch, toolkit, reporter);
    const Path nvcc = toolkit / "bin" / program_file("nvcc");
    // Windows on Arm runs x86-64 programs.
    const std::string platform = binary_platform(nvcc);
    if (!on_windows && !platform.empty() && platform != host_platform())
        throw for_another_system(installer.path, platform);
    return is_file(nvcc);
}

void unpack_patch(const Installer& patch, const Path& scratch, const Path& toolkit, const Reporter& reporter) {
    require_this_system(patch.path);
    make_folders(scratch);
    (on_windows ? unpack_windows_installer : unpack_patch_runfile)(patch, scratch, toolkit, reporter);
}

Error holds_no_toolkit(const Path& installer) {
    return Error(
        fmt::format("{} holds no whole toolkit: it has no nvcc", installer),
        {by_hand("give a patch the name that NVIDIA gave it, or download the local base installer"), name_a_version()},
        {"it may be a patch, a network installer or a driver"});
}

}  // namespace cudaenv
