
#include "archive/unpack.hpp"
#include "install/installers/payload.hpp"
#include "platform/files.hpp"
#include "store/staging.hpp"

namespace cudaenv {
namespace {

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

}  // namespace cudaenv
