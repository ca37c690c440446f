#include <limits>
#include "companions/loading.hpp"
#include "core/applied.hpp"
#include "install/conda.hpp"
#include "install/conda/manager.hpp"
#include "knowledge/releases.hpp"

namespace cudaenv {
namespace {

// The number that the row's `release` package has for this update, which may be given by either of its numbers.
Version package_number(const Knowledge& knowledge, const Value& row, const Version& update) {
    for (const auto& release : known_releases(knowledge)) {
        if (release.version == update || release.nvcc == update)
            return row.flag("nvcc") ? release.nvcc : release.version;
    }
    return update;
}

Strings toolkit_specs(const Knowledge& knowledge, const Version& cuda, Strings specs) {
    const Value& row = conda::toolkit_row(knowledge, cuda);
    if (cuda.size() > 2) {
        std::erase(specs, row.text("release"));
        specs.insert(specs.begin(), fmt::format("{}={}", row.text("release"), package_number(knowledge, row, cuda)));
        if (row.text("release") == row.text("series")) return specs;
    }
    const std::string bound =
        cuda.empty() ? fmt::format(">={}", version_in(row, "from")) : fmt::format("={}", cuda.first(2));
    specs.insert(specs.begin(), row.text("series") + bound);
    return specs;
}

const Path& manager_for(const Context& context, CondaPlan& plan) {
    if (plan.manager.empty()) plan.manager = conda::find_manager(context.variables());
    return plan.manager;
}

Version solved_version(const CondaPlan& plan, const CondaPackages& packages, const std::string& name) {
    const auto found = std::ranges::find(packages, name, &CondaPackage::name);
    if (found != packages.end()) return Version::leading(found->version);
    throw Error(fmt::format("the answer of {} has no package {}", plan.manager, name),
                {by_hand("update that program, or use --source nvidia")});
}

std::optional<CondaPackages> try_to_solve(const Context& context, const CondaPlan& plan, const Strings& specs) {
    try {
        return conda::solve(context, plan.manager, specs);
    } catch (const Error&) {
        throw_if_interrupted();
        return std::nullopt;
    }
}

// The spec that keeps `package` below `limit`; none when `specs` can then not be met.
Strings spec_below(const Context& context, const CondaPlan& plan, Strings specs, const std::string& package,
                   const Version& limit) {
    if (limit.empty()) return {};
    specs.push_back(fmt::format("{}<{}", package, limit));
    return try_to_solve(context, plan, specs) ? Strings{specs.back()} : Strings();
}

// When the whole list cannot be had, the optional packages are tried one at a time.
CondaPackages solve_profile(const Context& context, const Version& cuda, const Strings& more_specs, CondaPlan& plan) {
    const auto specs = [&] {
        Strings all = toolkit_specs(context.knowledge(), cuda, plan.wanted);
        append(all, more_specs);
        return all;
    };
    if (auto packages = try_to_solve(context, plan, specs())) return *packages;
    Strings optional = conda::toolkit_row(context.knowledge(), cuda).texts("optional");
    std::erase_if(optional, [&](const std::string& name) { return std::erase(plan.wanted, name) == 0; });
    CondaPackages packages = conda::solve(context, plan.manager, specs());
    for (const auto& name : optional) {
        plan.wanted.push_back(name);
        if (auto more = try_to_solve(context, plan, specs())) {
            packages = std::move(*more);
            continue;
        }
        plan.wanted.pop_back();
        plan.warnings.push_back({fmt::format("conda-forge has no {} for this CUDA, so it is left out", name),
                                 {by_hand("if you need it, use --source nvidia")}});
    }
    return packages;
}

// A companion stays out of the toolkit's prefix, so that it is switched and removed by itself.
void take_companion(const Knowledge& knowledge, const std::string& name, CondaPackages& solved, CondaPlan& plan) {
    const Value& row = conda::companion_row(knowledge, name);
    CondaPiece& piece = plan.companions[name] = {solved_version(plan, solved, row.text("package")).first(3)};
    const auto is_its = [&](const CondaPackage& package) { return matches_any(row.texts("parts"), package.name); };
    std::ranges::copy_if(solved, std::back_inserter(piece.packages), is_its);
    std::erase_if(solved, is_its);
}

std::uint64_t gcc_of_libstdcxx(const Context& context) {
    const Path file = locate_library(context, without_plan(context.variables()), "libstdc++.so.6");
    for (const auto& row : context.knowledge().rows("systems", "libstdcxx")) {
        const Version named = Version::leading(after(name_of(file), ".so."));
        if (named.size() == 3 && row_covers(row, named)) return static_cast<std::uint64_t>(row.number("gcc"));
    }
    return std::numeric_limits<std::uint64_t>::max();
}

// Upper bounds to try in turn. A package asks for the libstdc++ of the GCC that built it, and often loads with an
// older one. So the newest build that asks for no more than this system has comes first, then those that ask for least.
Strings version_limits(const Context& context, const CondaPlan& plan, const std::string& spec) {
    const std::uint64_t here = gcc_of_libstdcxx(context);
    std::map<std::uint64_t, Version> newest;
    for (const auto& [version, depends] : conda::search(context, plan.manager, spec)) {
        std::uint64_t asked = here;
        for (const auto& need : depends) {
            if (need.starts_with("libstdcxx"))
                asked = std::max<std::uint64_t>(asked, Version::leading(after(need, ">="))[0]);
        }
        newest[asked] = std::max(newest[asked], version);
    }
    Strings limits;
    for (const auto& [asked, version] : newest) limits.push_back("<=" + version.text());
    if (!limits.empty()) limits.pop_back();
    return limits;
}

}  // namespace

CondaPackages CondaPlan::packages() const {
    CondaPackages all;
    const auto add = [&](CondaPiece piece) {
        std::ranges::sort(piece.packages, {}, &CondaPackage::name);
        append(all, piece.packages);
    };
    add(toolkit.value_or(CondaPiece()));
    for (const auto& [name, piece] : companions) add(piece);
    add(compiler.value_or(CondaPiece()));
    return all;
}

std::uint64_t download_size_of(const CondaPackages& packages) {
    std::uint64_t bytes = 0;
    for (const auto& package : packages) bytes += package.download_size;
    return bytes;
}

void solve_toolkit(const Context& context, const Spec& spec, const std::string& profile, const Version& cudnn,
                   const Version& limit, CondaPlan& plan) {
    if (spec.kind != Spec::Kind::version && spec.kind != Spec::Kind::latest)
        throw usage_error(fmt::format("'{}' is not a version to install", spec.text),
                          "give one such as 12.4, or latest");
    const Knowledge& knowledge = context.knowledge();
    const Value& row = conda::toolkit_row(knowledge, spec.version);
    const Value& cudnn_row = conda::companion_row(knowledge, cudnn_name);
    manager_for(context, plan);
    plan.profile = profile;
    plan.wanted = row.texts(profile);
    Strings cudnn_specs;
    if (!cudnn.empty()) {
        const std::string& package = cudnn_row.text("package");
        cudnn_specs = {fmt::format("{}={}", package, cudnn)};
        append(cudnn_specs,
               spec_below(context, plan, toolkit_specs(knowledge, spec.version, cudnn_specs), package, limit));
    }
    CondaPackages packages = solve_profile(context, spec.version, cudnn_specs, plan);
    if (!cudnn.empty()) {
        take_companion(knowledge, cudnn_name, packages, plan);
        append(plan.wanted, cudnn_row.texts("loads"));
    }
    VersionEvidence evidence{.stated = solved_version(plan, packages, row.text("series"))};
    if (row.flag("nvcc")) evidence.nvcc = solved_version(plan, packages, row.text("release"));
    const Version cuda = identify_release(knowledge, evidence).version;
    plan.toolkit = {cuda, packages};
}

Problem lack_of_nvcc(const Version& cuda) {
    return {
        fmt::format(
            "conda-forge has no nvcc and no headers for CUDA {}, so this toolkit can run programs but not build them",
            cuda.first(2)),
        {by_running(fmt::format("cudaenv install {} --source nvidia", cuda.first(2)), "for one with nvcc")}};
}

void solve_companion(const Context& context, const Companion& wanted, const Version& limit, CondaPlan& plan) {
    const Value& row = conda::companion_row(context.knowledge(), wanted.name);
    const std::string& package = row.text("package");
    const std::string spec = wanted.version.empty() ? package : fmt::format("{}={}", package, wanted.version);
    const Version headless = version_in(row, "no_header_from");
    if (!headless.empty() && wanted.version >= headless) {
        throw Error(fmt::format("conda-forge's {} has no header from {} on", wanted.name, headless),
                    {by_running(wanted.command_to("install") + " --source nvidia")});
    }
    // The channel's cuda-version begins with 11.1. Before it, the libraries depend on the toolkit's own package.
    const bool is_early = wanted.cuda.size() > 1 ? wanted.cuda < Version{11, 1} : wanted.cuda < Version{11};
    Strings specs{spec, fmt::format("{}={}", is_early ? "cudatoolkit" : "cuda-version", wanted.cuda.first(2))};
    if (!headless.empty()) specs.push_back(fmt::format("{}<{}", package, headless));
    manager_for(context, plan);
    append(specs, spec_below(context, plan, specs, package, limit));
    std::optional<CondaPackages> solved;
    for (const auto& bound : version_limits(context, plan, spec)) {
        Strings limited = specs;
        limited.push_back(package + bound);
        if (!solved) solved = try_to_solve(context, plan, limited);
    }
    if (!solved) solved = conda::solve(context, plan.manager, specs);
    take_companion(context.knowledge(), wanted.name, *solved, plan);
}

void solve_compiler(const Context& context, std::uint64_t oldest, std::uint64_t newest, CondaPlan& plan) {
    const std::string& package = conda::host_compiler_row(context.knowledge()).text("package");
    const std::string spec =
        oldest == newest ? fmt::format("{}={}", package, newest) : fmt::format("{}<{}", package, newest + 1);
    manager_for(context, plan);
    try {
        const CondaPackages packages = conda::solve(context, plan.manager, {spec});
        plan.compiler = {solved_version(plan, packages, package), packages};
    } catch (const Error& error) {
        throw_if_interrupted();
        throw Error(fmt::format("conda-forge has no GCC {}{}", newest, oldest == newest ? "" : " or older"),
                    {by_hand("install one another way", {"cudaenv add DIR --host-compiler PROGRAM"}),
                     by_hand("build in a container of an older system; `cudaenv export dockerfile` writes one")},
                    error.problem().facts);
    }
}

}  // namespace cudaenv
