#include "install/plan.hpp"

#include "core/applied.hpp"
#include "core/selection.hpp"
#include "discover/companion_files.hpp"
#include "discover/recognise.hpp"
#include "download/transfer.hpp"
#include "install/host_compiler.hpp"
#include "install/lock.hpp"
#include "install/patching.hpp"
#include "install/pypi.hpp"
#include "install/toolkit_tree.hpp"
#include "install/ways_round.hpp"
#include "machine/fit.hpp"
#include "machine/serving_cudnn.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

Error no_download(const NvidiaSource& source, const std::string& cause, Fixes fixes = {}) {
    fixes.push_back(by_running("cudaenv list --remote", "to see the downloads"));
    const std::string& trouble = source.listing_problem();
    return failed_download(cause, fixes,
                           trouble.empty() ? Strings() : Strings{trouble + "; if CUDAENV_MIRROR is set, check it"});
}

Strings wanted_components(const Context& context, const InstallOptions& options) {
    const Strings all = profile_components(context.knowledge(), "full");
    const char* usual = options.components.empty() ? "default" : "minimal";
    Strings components = profile_components(context.knowledge(), options.profile.empty() ? usual : options.profile);
    for (const auto& component : options.components) {
        if (!holds(all, component))
            throw usage_error(fmt::format("'{}' is not a component", component), "write one of " + join(all, ", "));
        add_once(components, component);
    }
    return components;
}

// Any toolkit that can build has all that the smallest profile holds.
bool asks_only_to_build(const InstallRequest& request) {
    return request.options.profile == "minimal" && request.options.components.empty() && !request.insists_on_source;
}

const Toolkit* installed_toolkit(const Context& context, const NvidiaSource& source, const InstallRequest& request,
                                 const Spec& spec) {
    if (request.options.is_for_elsewhere()) return nullptr;
    for (const auto* toolkit : matching_toolkits(context.catalog(), spec)) {
        const ToolkitState state = examine_toolkit(*toolkit, context.knowledge());
        if (state.health != Health::ok || (request.wants_compiler && !state.found.can_build())) continue;
        // The first is the one that would be selected.
        if (request.wants_math_libraries && !state.found.math_libraries &&
            installed_components(context.store(), *toolkit).empty())
            break;
        if (asks_only_to_build(request) && state.found.can_build()) return toolkit;
        // Components can be added only to cudaenv's own.
        if (!request.options.names_components() || !source.has_components(toolkit->version) ||
            !installed_components(context.store(), *toolkit).empty())
            return toolkit;
    }
    return nullptr;
}

// Throws when a toolkit with only the runtime libraries would not do, or would never be selected.
void require_use_for_runtime(const Context& context, const InstallRequest& request) {
    const Spec& spec = request.choice.toolkit;
    const char* source = request.source == InstallSource::pypi ? "PyPI" : "conda-forge";
    const Fixes fixes{by_hand("add --source nvidia to this command"),
                      by_running("cudaenv add DIR", "to register a whole toolkit that you have")};
    if (request.wants_compiler)
        throw Error(fmt::format("this needs nvcc, and {} has none for CUDA {}", source, spec.version.first(2)), fixes,
                    {"nothing has been downloaded"});
    const auto toolkits = matching_toolkits(context.catalog(), spec);
    if (request.insists_on_source || request.options.is_for_elsewhere() || toolkits.empty()) return;
    const ToolkitState state = examine_toolkit(*toolkits.front(), context.knowledge());
    if (state.health != Health::ok || (!state.found.compiler && !state.found.headers)) return;
    throw Error(fmt::format("{} has only the libraries of CUDA {}, so {} would still be selected", source,
                            spec.version.first(2), toolkits.front()->name),
                fixes, {"nothing has been downloaded"});
}

// Notes a toolkit that is here. Returns its components, or none when nothing is to be added to it.
std::optional<Strings> components_to_join(const Context& context, const InstallRequest& request,
                                          const Toolkit* installed, InstallPlan& plan) {
    if (installed == nullptr) return Strings();
    plan.cuda = installed->version;
    plan.registered = *installed;
    Strings present = installed_components(context.store(), *installed);
    const bool is_enough =
        !request.options.names_components() && (installed->math_libraries || !request.wants_math_libraries);
    // A lock's files do not take the place of wheels that serve.
    const bool is_from_wheels = holds(present, as_wheel_component("cuda_cudart")) && !holds(present, "cuda_cudart");
    const bool wants_locked_files = request.lock && (request.options.locked || !is_from_wheels);
    if (present.empty() || (is_enough && !wants_locked_files)) return std::nullopt;
    return present;
}

void require_components(const Package& package, const Strings& components, const std::string& platform) {
    for (const auto& component : package.is_installer() ? Strings() : components) {
        if (std::ranges::count(package.parts, component, &Part::component) > 0) continue;
        throw not_in_source(fmt::format("CUDA {} has no {} for {}", package.version, component, platform));
    }
}

void plan_toolkit(const Context& context, NvidiaSource& source, const InstallRequest& request, InstallPlan& plan) {
    const std::string platform = platform_of(request);
    Spec spec = request.lock ? Spec::parse(request.lock->toolkit.text()) : request.choice.toolkit;
    const Strings components = wanted_components(context, request.options);
    if (spec.kind == Spec::Kind::latest && request.wants_compiler)
        spec = Spec::parse(require_toolkit(source, spec, platform, components).version.text());

    const auto present = components_to_join(context, request, installed_toolkit(context, source, request, spec), plan);
    if (!present) return;
    if (plan.registered) spec = Spec::parse(plan.cuda.text());
    const bool as_locked = request.lock && !request.options.names_components();
    Package package = as_locked ? locked_toolkit(context.knowledge(), *request.lock, platform)
                                : require_toolkit(source, spec, platform, components);
    if (request.lock && !as_locked) keep_locked_files(context.knowledge(), *request.lock, platform, package);
    require_components(package, request.options.components, platform);
    std::erase_if(package.parts, [&](const Part& part) { return holds(*present, part.component); });
    plan.cuda = package.version;
    if (!package.parts.empty()) plan.toolkit = std::move(package);
}

Problem no_nvcc_in_wheels(const Version& cuda) {
    return {
        fmt::format("PyPI has no nvcc for CUDA {}, so this toolkit can run programs but not build them", cuda.first(2)),
        {by_running(fmt::format("cudaenv install {} --source nvidia", cuda), "for one with nvcc")}};
}

void plan_wheel_toolkit(const Context& context, const NvidiaSource& source, PypiSource& pypi, InstallRequest request,
                        InstallPlan& plan) {
    const Knowledge& knowledge = context.knowledge();
    const std::string platform = platform_of(request);
    Spec spec = request.choice.toolkit;
    if (spec.kind == Spec::Kind::latest && request.wants_compiler)
        spec = Spec::parse(pypi.require_toolkit({}, platform, {}, plan.warnings).version.text());
    // A project that compiles nothing need not hear of compilers.
    const bool may_build = request.wants_compiler || request.settles_for_runtime;
    const bool settles =
        request.wants_compiler && request.settles_for_runtime && !wheels_have_nvcc(knowledge, spec.version);
    if (settles) request.wants_compiler = false;

    const auto present = components_to_join(context, request, installed_toolkit(context, source, request, spec), plan);
    if (settles && plan.registered && !plan.registered->can_build())
        plan.warnings.push_back(no_nvcc_in_wheels(plan.cuda));
    if (!present) return;
    if (!plan.registered) require_version(spec);
    const Version wanted = plan.registered ? plan.cuda : spec.version;
    const bool lacks_nvcc = !plan.registered && !wheels_have_nvcc(knowledge, wanted);
    if (lacks_nvcc && wheels_have_toolkit(knowledge, wanted, platform)) require_use_for_runtime(context, request);
    const auto without_present = [&](Strings components) {
        std::erase_if(components, [&](const std::string& component) {
            return holds(*present, component) || holds(*present, as_wheel_component(component));
        });
        return components;
    };
    Package package = pypi.require_toolkit(wanted, platform,
                                           without_present(wanted_components(context, request.options)), plan.warnings);
    require_components(package, without_present(request.options.components), platform);
    plan.cuda = package.version;
    if (package.parts.empty()) return;
    if (lacks_nvcc && may_build) plan.warnings.push_back(no_nvcc_in_wheels(plan.cuda));
    plan.source_lacks = what_wheels_lack(knowledge, platform, may_build);
    plan.toolkit = std::move(package);
}

std::vector<Patch> plan_patches(const Context& context, const InstallRequest& request, const InstallPlan& plan) {
    const std::string platform = platform_of(request);
    const auto own = request.options.is_for_elsewhere() ? std::nullopt : patchable_toolkit(context, plan.cuda);
    auto patches = own            ? missing_patches(context.knowledge(), *own)
                   : plan.toolkit ? known_patches(context.knowledge(), plan.cuda, platform)
                                  : std::vector<Patch>();
    if (request.lock) confirm_by_lock(*request.lock, platform, patches);
    if (request.options.locked || !request.options.allows_unverified)
        std::erase_if(patches, std::not_fn(&Patch::confirmed));
    return patches;
}

bool has_companion(const Context& context, const Companion& wanted, const Version& limit) {
    return std::ranges::any_of(
        fitting_builds(context.catalog(), wanted.name, wanted.cuda), [&](const Companion* build) {
            return build->version.starts_with(wanted.version.first(3)) && is_below_limit(build->version, limit) &&
                   !files_of(context.knowledge(), *build).library.empty();
        });
}

void plan_conda_toolkit(const Context& context, const NvidiaSource& source, InstallRequest request,
                        const Driver& driver, InstallPlan& plan) {
    const Spec& spec = request.choice.toolkit;
    const std::string profile = request.options.profile.empty() ? "default" : request.options.profile;
    const bool is_runtime_only =
        spec.kind == Spec::Kind::version && !has_nvcc(context.knowledge(), InstallSource::conda, spec.version);
    if (is_runtime_only) {
        // It is one package, whatever the profile.
        request.options.profile.clear();
        request.wants_compiler = request.wants_compiler && !request.settles_for_runtime;
    }
    const bool takes_any = !request.insists_on_source &&
                           (request.options.profile.empty() || asks_only_to_build(request)) &&
                           spec.kind != Spec::Kind::latest;
    if (const Toolkit* installed = takes_any ? installed_toolkit(context, source, request, spec) : nullptr) {
        plan.cuda = installed->version;
        plan.registered = *installed;
        if (is_runtime_only && request.settles_for_runtime && !installed->can_build())
            plan.warnings.push_back(lack_of_nvcc(plan.cuda));
        return;
    }
    if (is_runtime_only) require_use_for_runtime(context, request);
    const Version limit = cudnn_limit(context.knowledge(), driver, spec.version);
    Version cudnn = request.choice.versions().get(cudnn_name);
    // The smallest toolkit gets the libraries that cuDNN loads only by being solved with it.
    if (profile != "minimal" && spec.version.size() > 1 &&
        has_companion(context, {cudnn_name, cudnn, spec.version}, limit))
        cudnn = {};
    solve_toolkit(context, spec, profile, cudnn, limit, plan.conda);
    plan.toolkit = Package{plan.cuda = plan.conda.toolkit->version};
    // A project that compiles nothing need not hear of compilers.
    if (is_runtime_only && request.settles_for_runtime) plan.warnings.push_back(lack_of_nvcc(plan.cuda));
}

void plan_companion(const Context& context, NvidiaSource& source, PypiSource& pypi, const InstallRequest& request,
                    const Companion& wanted, const Driver& driver, InstallPlan& plan) {
    Version limit = is_cudnn(wanted.name) ? cudnn_limit(context.knowledge(), driver, wanted.cuda) : Version();
    // Whoever names a later one gets it.
    if (!is_below_limit(wanted.version, limit)) limit = {};
    const auto is_here = [&](const Version& version, const Version& below) {
        return !request.options.is_for_elsewhere() &&
               has_companion(context, {wanted.name, version, wanted.cuda}, below);
    };
    const bool from_pypi = request.source == InstallSource::pypi;
    const bool from_conda = request.source == InstallSource::conda || (!from_pypi && !source.publishes(wanted.name));
    const bool is_solved = plan.conda.companions.contains(wanted.name);
    if (!is_solved && (request.wants_toolkit || from_conda) && !wanted.version.empty() &&
        is_here(wanted.version, limit))
        return;
    if (from_conda && request.options.is_for_elsewhere()) {
        plan.warnings.push_back({fmt::format("{} is left out, since NVIDIA has no manifest for it", wanted.name),
                                 {by_hand("take a download of it to that machine", {wanted.command_to_add()})}});
        if (!request.wants_toolkit) throw Error(plan.warnings.back(), exit_status::failed);
    } else if (from_conda) {
        if (!is_solved) solve_companion(context, wanted, limit, plan.conda);
        plan.companions[wanted.name] = {plan.conda.companions[wanted.name].version};
    } else {
        const std::string platform = platform_of(request);
        const Package package = from_pypi ? pypi.require_companion(wanted, platform, limit)
                                : request.lock
                                    ? locked_companion(context.knowledge(), *request.lock, wanted.name, platform)
                                    : require_companion(source, wanted, platform, limit);
        if (!is_here(package.version, {})) plan.companions[wanted.name] = package;
    }
}

Driver driver_for(const Context& context, const InstallRequest& request) {
    if (request.driver) return *request.driver;
    if (request.options.is_for_elsewhere()) return {Driver::State::ready};
    return query_driver(context, without_plan(context.variables()));
}

void plan_packages(const Context& context, NvidiaSource& source, const InstallRequest& request, const Driver& driver,
                   InstallPlan& plan) {
    PypiSource pypi(context);
    if (request.wants_toolkit && request.source == InstallSource::conda) {
        plan_conda_toolkit(context, source, request, driver, plan);
    } else if (request.wants_toolkit && request.source == InstallSource::pypi) {
        plan_wheel_toolkit(context, source, pypi, request, plan);
    } else if (request.wants_toolkit) {
        plan_toolkit(context, source, request, plan);
        plan.patches = plan_patches(context, request, plan);
    }
    for (const auto& [name, version] : request.lock ? request.lock->companions : request.choice.versions())
        plan_companion(context, source, pypi, request,
                       {companion_kind(context.knowledge(), name).name, version, plan.cuda}, driver, plan);
}

// conda-forge skips some of NVIDIA's updates. There a lock that was made from NVIDIA's files yields to the pin: first
// its libraries, and then its toolkit.
void plan_as_locked(const Context& context, NvidiaSource& source, InstallRequest request, const Driver& driver,
                    InstallPlan& plan) {
    const InstallPlan untouched = plan;
    try {
        plan_packages(context, source, with_locked_releases(context, request), driver, plan);
    } catch (const Error& error) {
        const bool may_yield = request.source == InstallSource::conda && request.lock && !request.lock->files.empty();
        if (!may_yield || error.problem().code != not_in_channel) throw;
        request.lock->companions.empty() ? request.lock.reset() : request.lock->companions.clear();
        plan_as_locked(context, source, request, driver, plan = untouched);
        plan.warnings.push_back({"not all of these are the locked releases: " + error.problem().cause,
                                 {by_hand("for those, add --source nvidia")}});
    }
}

void require_installer(const Context& context, const Path& file) {
    const std::string name = name_of(file);
    if (!is_present(file)) {
        const Path saved = context.surroundings().find_home().value_or(Path()) / "Downloads" / name;
        throw Error(fmt::format("there is no file {}", file),
                    {is_file(saved) ? by_running("cudaenv install " + as_typed(saved))
                                    : by_hand("give its whole path, or go to its folder first")});
    }
    if (!is_file(file)) return;
    for (const auto& kind : companion_kinds(context.knowledge())) {
        if (kind.is_named_in(name))
            throw Error(fmt::format("{} is {}, and no toolkit", name, kind.name),
                        {by_running(command_to_add(kind.name, file))});
    }
    if (!name.ends_with(".whl") && !contains(name, "-archive.")) return;
    throw Error(
        fmt::format("{} is only one part of a toolkit", name),
        {by_hand("go to its folder, and run the command whose plan named it; it takes the files that are there")});
}

void add_sizes(const Context& context, InstallPlan& plan) {
    std::vector<Download*> downloads;
    const auto add = [&](Package& package) {
        for (auto& part : package.parts) downloads.push_back(&part.download);
    };
    if (plan.toolkit) add(*plan.toolkit);
    for (auto& [name, package] : plan.companions) add(package);
    learn_sizes(context, downloads);
}

}  // namespace

std::string platform_of(const InstallRequest& request) {
    const std::string& named = request.options.platform;
    return named.empty() ? nvidia_platform(request.choice.toolkit.version) : named;
}

ByName<Package> InstallPlan::packages() const {
    auto all = companions;
    if (toolkit) all["CUDA"] = *toolkit;
    return all;
}

std::vector<Download> InstallPlan::downloads() const {
    std::vector<Download> all;
    for (const auto& [name, package] : packages()) append(all, package.downloads());
    return all;
}

void require_version(const Spec& spec) {
    if (spec.kind != Spec::Kind::name && spec.kind != Spec::Kind::system) return;
    throw Error(fmt::format("'{}' is not a version, so it is not known what to fetch", spec.text),
                {by_hand("name a version, such as 12.4")});
}

Package require_toolkit(NvidiaSource& source, const Spec& spec, const std::string& platform,
                        const Strings& components) {
    require_version(spec);
    if (auto package = source.find_toolkit(spec.version, platform, components)) return std::move(*package);
    throw no_download(source, fmt::format("there is no download of CUDA {} for {}", spec.text, platform));
}

Package require_companion(NvidiaSource& source, const Companion& wanted, const std::string& platform,
                          const Version& limit) {
    if (auto package = source.find_companion(wanted, platform, limit)) return std::move(*package);
    const Error error = no_download(
        source,
        fmt::format("there is no download of {}{} for CUDA {} on {}", wanted.name,
                    wanted.version.empty() ? "" : " " + wanted.version.text(), wanted.cuda.first(2), platform),
        {by_running(wanted.command_to_add(), "for one that you have")});
    if (source.unnamed_releases().empty()) throw Error(error);
    throw error.within(
        fmt::format("it is not known which CUDA these are for: {}; an unnamed_build row in registry.d can say",
                    list_versions(source.unnamed_releases())));
}

InstallPlan plan_install(const Context& context, const InstallRequest& request) {
    NvidiaSource source(context);
    if (!request.installer.empty()) {
        require_installer(context, request.installer);
        return {.installer = request.installer, .licences = {source.licence("cuda")}};
    }
    const Driver driver = driver_for(context, request);
    InstallPlan plan{.cuda = request.choice.toolkit.version};
    plan.other_sources = from_other_sources(context, request);
    try {
        plan_as_locked(context, source, request, driver, plan);
    } catch (const Error& error) {
        throw with_ways_round(error, plan.other_sources);
    }
    add_sizes(context, plan);
    plan_host_compiler(context, request, plan);
    append(plan.warnings, plan.conda.warnings);

    Versions companions;
    if (plan.toolkit || !plan.patches.empty()) plan.licences.push_back(source.licence("cuda"));
    for (const auto& [name, package] : plan.companions) {
        if (source.publishes(name)) plan.licences.push_back(source.licence(name));
        companions[name] = package.version;
    }
    if (plan.packages().empty()) return plan;
    for (const auto& problem : hardware_problems(context.knowledge(), driver, plan.cuda, companions))
        plan.warnings.push_back(
            {problem.cause, {}, {"it can be installed and built with, but may not run on this machine"}});
    return plan;
}

}  // namespace cudaenv
