#include "discover/binary_platform.hpp"
#include "install/installers.hpp"
#include "install/installers/payload.hpp"
#include "platform/files.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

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
