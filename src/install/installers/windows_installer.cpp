#include "install/installers/windows_installer.hpp"

#include "install/installers/parts.hpp"
#include "platform/files.hpp"
#include "store/merge.hpp"

namespace cudaenv {
namespace {

constexpr std::size_t longest_program = std::size_t{16} << 20;

Strings exe_rule(std::string_view key) {
    return installer_rules("windows_installer_parts").texts(key);
}

// Each component gets one folder, whatever its depth, since two of them may bring the same file.
std::string choose_exe_part(const std::string& path) {
    if (matches_any(exe_rule("notes"), path)) return "+/" + path;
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
                    {"a network installer fetches the toolkit only when it is run, and cudaenv runs no installer",
                     "to mend it: download the local installer, or name a version, as in: cudaenv install 10.2",
                     "if 7-Zip can open it: 7z x FILE -oFOLDER, then: cudaenv install FOLDER"});
    }
    require_whole(installer, *payload);
    return *payload;
}

void unpack_7z(const Path& installer, const Path& parts) {
    const Payload payload = exe_payload(installer);
    try {
        unpack_parts(installer, payload, choose_exe_part, parts);
    } catch (const Error& error) {
        // libarchive reports a filter that it cannot read as it reports damage.
        if (!contains(error.what(), "damaged")) throw;
        Strings details = error.details();
        details.emplace_back("if the file is whole, it uses a form of 7z compression (BCJ2) that cudaenv cannot read");
        details.push_back(fmt::format("then unpack it with 7-Zip: 7z x {} -oFOLDER", as_typed(installer)));
        details.emplace_back("and install that: cudaenv install FOLDER");
        throw Error(error.what(), details, error.status());
    }
}

}  // namespace

bool is_extracted_windows_installer(const Path& folder) {
    return std::ranges::any_of(Strings{"compiler/bin/nvcc.exe", "nvcc/bin/nvcc.exe", "cuda_nvcc/*/bin/nvcc.exe"},
                               [&](const std::string& pattern) { return !find_paths(folder, pattern).empty(); });
}

void unpack_windows_installer(const Path& installer, const Path& scratch, const Path& toolkit) {
    const Path parts = scratch / "parts";
    if (is_folder(installer)) {
        copy_parts(installer, choose_exe_part, parts);
    } else {
        unpack_7z(installer, parts);
    }
    make_folders(toolkit);
    for (const auto& name : list_folder(parts)) merge_tree(parts / name, toolkit);
}

}  // namespace cudaenv
