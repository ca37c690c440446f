#include "install/lock.hpp"

#include "core/applied.hpp"
#include "core/selection.hpp"
#include "install/patching.hpp"
#include "install/pypi.hpp"
#include "knowledge/companions.hpp"
#include "machine/serving_cudnn.hpp"

namespace cudaenv {
namespace {

Part part_of(const LockFile::Entry& entry, const std::vector<LegacyDownload>& legacy) {
    Download download{nvidia_downloads + entry.path,
                      {std::string(before(entry.checksum, ":")), std::string(after(entry.checksum, ":"))},
                      static_cast<std::uint64_t>(entry.size)};
    // Some old installers are on another of NVIDIA's hosts.
    for (const auto& known : legacy) {
        if (known.download.path() != entry.path) continue;
        download.url = known.download.url;
        if (download.checksum.kind.empty()) download.checksum = known.download.checksum;
    }
    return {entry.component, download};
}

Package package_of(const LockFile& lock, const Version& version, const std::string& platform, const Strings& components,
                   const std::vector<LegacyDownload>& legacy) {
    Package package{version};
    for (const auto& entry : lock.files) {
        if (entry.platform == platform && holds(components, entry.component))
            package.parts.push_back(part_of(entry, legacy));
    }
    if (!package.parts.empty()) return package;
    throw Error(fmt::format("{} lists no files of {} for {}", lock_file_name, version, platform),
                {by_hand("cudaenv lock --update, or pin a release that this platform has")});
}

// A failure of the network is no reason to lock another release.
void rethrow_unless_lacking(const Error& error) {
    if (error.problem().code != not_in_channel && error.problem().code != lacking_in_source) throw Error(error);
}

// The exact releases that one source has.
class ReleaseFinder {
public:
    ReleaseFinder(const Context& context, InstallSource source, NvidiaSource& nvidia, std::string profile)
        : context_(context), source_(source), nvidia_(nvidia), pypi_(context), profile_(std::move(profile)) {}

    // The one in use if the source has it, else the newest that the pin allows.
    Version toolkit(const Spec& spec, bool update) {
        if (const auto in_use = matching_toolkits(context_.catalog(), spec);
            !update && spec.kind == Spec::Kind::version && !in_use.empty()) {
            const Version& version = in_use.front()->version;
            try {
                if (source_ != InstallSource::nvidia ||
                    nvidia_.find_toolkit(version, nvidia_platform(spec.version), components()))
                    return newest_toolkit(Spec::parse(version.text()));
            } catch (const Error& error) {
                rethrow_unless_lacking(error);
            }
        }
        return newest_toolkit(spec);
    }

    Version newest_toolkit(const Spec& spec) {
        const std::string platform = nvidia_platform(spec.version);
        if (source_ == InstallSource::nvidia) return require_toolkit(nvidia_, spec, platform, components()).version;
        require_version(spec);
        if (source_ == InstallSource::pypi) {
            Problems left_out;
            return pypi_.require_toolkit(spec.version, platform, {"cuda_cudart"}, left_out).version;
        }
        CondaPlan plan;
        solve_toolkit(context_, spec, "minimal", {}, {}, plan);
        return plan.toolkit->version;
    }

    // As an install would: what NVIDIA has no manifest for comes from conda-forge.
    bool takes_from_conda(const std::string& name) const {
        return source_ == InstallSource::conda || (source_ == InstallSource::nvidia && !nvidia_.publishes(name));
    }

    Version companion(const Companion& wanted, bool update) {
        const std::string platform = nvidia_platform(wanted.cuda);
        Version limit;
        if (is_cudnn(wanted.name) && wanted.version.size() < 2)
            limit = cudnn_limit(context_.knowledge(), query_driver(context_, without_plan(context_.variables())),
                                wanted.cuda);
        if (source_ == InstallSource::nvidia && !takes_from_conda(wanted.name))
            return require_companion(nvidia_, wanted, platform, limit).version;
        const auto newest = [&](const Version& version) {
            if (source_ == InstallSource::pypi)
                return pypi_.require_companion({wanted.name, version, wanted.cuda}, platform, limit).version;
            CondaPlan plan;
            solve_companion(context_, {wanted.name, version, wanted.cuda}, limit, plan);
            return plan.companions[wanted.name].version;
        };
        for (const auto* build : fitting_builds(context_.catalog(), wanted.name, wanted.cuda)) {
            if (!build->version.starts_with(wanted.version.first(3)) || !is_below_limit(build->version, limit))
                continue;
            if (source_ == InstallSource::nvidia) return build->version;
            try {
                if (!update) return newest(build->version);
            } catch (const Error& error) {
                rethrow_unless_lacking(error);
            }
        }
        return newest(wanted.version);
    }

private:
    Strings components() const { return profile_components(context_.knowledge(), profile_); }

    const Context& context_;
    InstallSource source_;
    NvidiaSource& nvidia_;
    PypiSource pypi_;
    std::string profile_;
};

void add_to_lock(LockFile& lock, const Package& package, const std::string& platform) {
    for (const auto& [component, download] : package.parts) {
        lock.files.push_back(
            {platform, component, download.path(), download.checksum.text(), static_cast<std::int64_t>(download.size)});
    }
}

void add_files_of_each_platform(LockFile& locked, const Knowledge& knowledge, NvidiaSource& source,
                                const Strings& components, const Reporter& reporter) {
    Strings platforms{"linux-x86_64", "linux-sbsa", "windows-x86_64"};
    add_once(platforms, nvidia_platform(locked.toolkit));
    for (const auto& platform : platforms) {
        const auto toolkit = source.find_toolkit(locked.toolkit, platform, components);
        if (!toolkit) {
            reporter.say(fmt::format("note: no download of this CUDA is known for {}", platform));
            continue;
        }
        add_to_lock(locked, *toolkit, platform);
        for (const auto& patch : known_patches(knowledge, locked.toolkit, platform)) {
            if (patch.confirmed)
                add_to_lock(locked, {.parts = {{fmt::format("patch-{}", patch.number), download_of(patch)}}}, platform);
        }
        for (const auto& [name, version] : locked.companions) {
            if (!source.publishes(name)) continue;
            const auto package = source.find_companion({name, version, locked.toolkit}, platform);
            if (package) add_to_lock(locked, *package, platform);
            if (!package) reporter.say(fmt::format("note: no download of this {} is known for {}", name, platform));
        }
    }
}

}  // namespace

void confirm_by_lock(const LockFile& lock, const std::string& platform, std::vector<Patch>& patches) {
    for (auto& patch : patches) {
        const auto entry = std::ranges::find_if(lock.files, [&](const LockFile::Entry& file) {
            return file.platform == platform && file.path == download_of(patch).path() && !file.checksum.empty();
        });
        patch.confirmed = entry != lock.files.end();
        if (patch.confirmed) patch.checksum = part_of(*entry, {}).download.checksum;
    }
}

Package locked_toolkit(const Knowledge& knowledge, const LockFile& lock, const std::string& platform) {
    Strings components = profile_components(knowledge, "full");
    components.emplace_back(installer_component);
    return package_of(lock, lock.toolkit, platform, components, legacy_toolkits(knowledge));
}

void keep_locked_files(const Knowledge& knowledge, const LockFile& lock, const std::string& platform,
                       Package& package) {
    if (std::ranges::none_of(lock.files, [&](const auto& file) { return file.platform == platform; })) return;
    for (const auto& locked : locked_toolkit(knowledge, lock, platform).parts)
        std::ranges::replace_if(
            package.parts, [&](const Part& part) { return part.component == locked.component; }, locked);
}

Package locked_companion(const Knowledge& knowledge, const LockFile& lock, const std::string& name,
                         const std::string& platform) {
    return package_of(lock, lock.companions.get(name), platform, {lower(name)}, legacy_cudnn(knowledge));
}

InstallRequest with_locked_releases(const Context& context, InstallRequest request) {
    if (!request.lock || (request.source == InstallSource::nvidia && !request.lock->files.empty())) return request;
    const LockFile lock = *std::exchange(request.lock, std::nullopt);
    request.choice.toolkit = Spec::parse(lock.toolkit.text());
    for (const auto& [name, version] : lock.companions) request.choice.with[name].version = version;
    // As with files, a toolkit that is here already will do.
    if (lock.files.empty() && lock.profile != "default" && !request.options.names_components() &&
        matching_toolkits(context.catalog(), request.choice.toolkit).empty())
        request.options.profile = lock.profile;
    return request;
}

LockFile make_lock(const Context& context, const LockRequest& request, const Reporter& reporter) {
    const auto& [pin, earlier, profile, update, source] = request;
    const bool keeps = !earlier.toolkit.empty() && earlier.agrees_with(pin);
    LockFile locked{pin.toolkit, pin.versions()};
    locked.profile = profile.empty() ? earlier.profile : profile;
    if (locked.profile.empty()) locked.profile = "default";

    const bool has_files = source == InstallSource::nvidia;
    // Another source has no files to add, and must not lose those that a colleague has locked.
    if (keeps && !has_files && locked.profile == earlier.profile) return earlier;
    if (keeps && !has_files && !earlier.files.empty())
        throw Error(fmt::format("{} lists NVIDIA's files, and the source {} has none for another profile",
                                lock_file_name, source_name(source)),
                    {by_hand("add --source nvidia"), by_hand("add --update, to do without files and checksums")});
    NvidiaSource nvidia(context);
    ReleaseFinder finder(context, source, nvidia, locked.profile);
    locked.toolkit =
        keeps ? finder.newest_toolkit(Spec::parse(earlier.toolkit.text())) : finder.toolkit(pin.toolkit, update);
    for (const auto& [name, version] : keeps ? earlier.companions : pin.versions()) {
        const Companion wanted{companion_kind(context.knowledge(), name).name, version, locked.toolkit};
        locked.companions[name] = keeps && finder.takes_from_conda(name) ? version : finder.companion(wanted, update);
    }
    if (has_files) {
        add_files_of_each_platform(locked, context.knowledge(), nvidia,
                                   profile_components(context.knowledge(), locked.profile), reporter);
    } else {
        reporter.say(fmt::format("note: with the source {}, a lock has the releases, but no files or checksums",
                                 source_name(source)));
    }
    return locked;
}

}  // namespace cudaenv
