#include "cli/installing.hpp"
#include "core/selection.hpp"
#include "install/locked_packages.hpp"
#include "platform/files.hpp"
#include "platform/messages.hpp"

namespace cudaenv {
namespace {

// The release that is locked already, else the one in use if NVIDIA has it, else the newest that the pin allows.
Version release_to_lock(const Context& context, NvidiaSource& source, const Spec& spec, const Version& kept,
                        bool update, const Strings& components) {
    const std::string platform = nvidia_platform(spec.version);
    if (!kept.empty()) return require_toolkit(source, Spec::parse(kept.text()), platform, components).version;
    if (const auto in_use = matching_toolkits(context.catalog(), spec);
        !update && spec.kind == Spec::Kind::version && !in_use.empty()) {
        if (const auto package = source.find_toolkit(in_use.front()->version, platform, components))
            return package->version;
    }
    return require_toolkit(source, spec, platform, components).version;
}

void add_files_of_each_platform(LockFile& locked, NvidiaSource& source, const Strings& components) {
    Strings platforms{"linux-x86_64", "linux-sbsa", "windows-x86_64"};
    add_once(platforms, nvidia_platform(locked.toolkit));
    for (const auto& platform : platforms) {
        const auto toolkit = source.find_toolkit(locked.toolkit, platform, components);
        const auto cudnn =
            locked.cudnn.empty() ? std::nullopt : source.find_cudnn(locked.cudnn, locked.toolkit, platform);
        if (toolkit) add_to_lock(locked, *toolkit, platform);
        if (toolkit && cudnn) add_to_lock(locked, *cudnn, platform);
        if (!toolkit || (!cudnn && !locked.cudnn.empty()))
            tell(fmt::format("note: no download of this {} is known for {}", toolkit ? "cuDNN" : "CUDA", platform));
    }
}

int lock(Context& context, const Arguments& arguments) {
    const auto request = find_project_request(context.surroundings().working_folder());
    if (!request) throw Error("there is no .cuda-version here or above", {"to mend it: cudaenv local VERSION"});
    const Choice& pin = request->choice;
    const bool update = arguments.has("--update");
    const LockFile earlier = update ? LockFile() : read_lock_beside(request->file).value_or(LockFile());
    const bool keeps = !earlier.toolkit.empty() && earlier.agrees_with(pin);

    LockFile locked{pin.toolkit, pin.cudnn.version};
    locked.profile = arguments.has("--profile") ? arguments.get("--profile")
                     : earlier.profile.empty()  ? "default"
                                                : earlier.profile;
    const Strings components = profile_components(context.knowledge(), locked.profile);
    NvidiaSource source(context);
    locked.toolkit =
        release_to_lock(context, source, pin.toolkit, keeps ? earlier.toolkit : Version(), update, components);
    if (!pin.cudnn.version.empty()) {
        locked.cudnn = require_cudnn(source, keeps ? earlier.cudnn : pin.cudnn.version, locked.toolkit,
                                     nvidia_platform(locked.toolkit))
                           .version;
    }

    add_files_of_each_platform(locked, source, components);

    const Path file = request->file.parent_path() / lock_file_name;
    // A repository can bring a link that points anywhere.
    if (is_link(file)) remove_tree(file);
    replace_file(file, format_lock_file(locked));
    tell(fmt::format("Locked CUDA {}{} in {}", locked.toolkit,
                     locked.cudnn.empty() ? "" : " with cuDNN " + locked.cudnn.text(),
                     context.surroundings().shorten(file)));
    return exit_status::done;
}

}  // namespace

Command lock_command() {
    return {"lock",
            Group::toolkits,
            "write the project's exact releases and checksums to .cuda-version.lock",
            "cudaenv lock",
            {profile_option(), {"--update", "", "start afresh, with the newest releases that the pin allows"}},
            lock};
}

}  // namespace cudaenv
