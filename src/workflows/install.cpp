#include "workflows/install.hpp"

#include "install/patching.hpp"
#include "install/ways_round.hpp"
#include "select/request.hpp"
#include "workflows/plan_table.hpp"

namespace cudaenv {
namespace {

void refuse_what_source_cannot_do(const InstallRequest& request, const InstallOptions& options) {
    const bool is_conda = request.source == InstallSource::conda;
    const std::string source = (options.source.empty() ? "CUDAENV_SOURCE=" : "--source ") + source_name(request.source);
    for (const auto& [flag, clashes] : {std::pair("--component", !options.components.empty()),
                                        {"--download-only", options.mirror.has_value()},
                                        {"--platform", !options.platform.empty()}}) {
        if (is_conda && clashes) throw clash_of_options(flag, source);
    }
    if (options.locked && request.source != InstallSource::nvidia && request.lock && !request.lock->files.empty())
        throw usage_error(fmt::format("--locked does not go with {}, since this lock lists NVIDIA's files", source),
                          "leave out --locked to get the same releases, or add --source nvidia");
}

void show_plan(const Context& context, const InstallPlan& plan, bool dry_run, const Reporter& reporter) {
    if (!plan.installer.empty()) return reporter.say(fmt::format("{} will be unpacked; it is not run", plan.installer));
    const auto files = rows_by_file(context, plan);
    if (dry_run || reporter.is_verbose) return reporter.show_table(files);
    reporter.show_table(rows_by_piece(context, plan));
    for (const auto& row : files) reporter.detail(join(row, "  "));
}

Strings unverified_files(const InstallPlan& plan) {
    Strings names;
    for (const auto& download : plan.downloads()) {
        if (download.checksum.kind.empty() && !is_users_file(download)) names.push_back(download.file_name());
    }
    return names;
}

}  // namespace

bool show_install(const Context& context, const InstallPlan& plan, const InstallOptions& options,
                  const Reporter& reporter) {
    // A script that needs no consent today must not start to fail for want of it.
    const bool may_patch = !plan.patches.empty() && (options.accepts_licence || options.dry_run);
    if (plan.has_only_patches() && !may_patch) {
        reporter.warn_of_each(plan.warnings);
        reporter.say("What is asked for of CUDA and its libraries is installed already");
        reporter.warn_of_each(unapplied_patches(context, plan.cuda));
        return false;
    }
    if (!plan.compiler_refusal.empty()) reporter.say(plan.compiler_refusal);
    show_plan(context, plan, options.dry_run, reporter);
    if (!plan.source_lacks.empty()) reporter.say(plan.source_lacks);
    reporter.warn_of_each(plan.warnings);
    if (!options.is_for_elsewhere()) check_free_space(context, plan, reporter);
    if (const Strings unverified = unverified_files(plan); !unverified.empty())
        reporter.warn({"no checksum is published for " + join(unverified, ", ")});
    if (!plan.licences.empty()) reporter.say("Licence: " + join(plan.licences, " and "));
    return true;
}

std::vector<Consent> consents_for(const InstallPlan& plan, const InstallOptions& options) {
    std::vector<Consent> consents;
    if (!plan.licences.empty() && !options.accepts_licence)
        consents.push_back({"accepts NVIDIA's licence", "--accept-license"});
    if (!unverified_files(plan).empty() && !options.allows_unverified)
        consents.push_back({"uses a file unchecked", "--allow-unverified"});
    return consents;
}

void require_consent(const std::vector<Consent>& consents, const Reporter& reporter) {
    Strings deeds;
    Strings flags;
    for (const auto& [deed, flag] : consents) {
        deeds.push_back(deed);
        flags.push_back(flag);
    }
    const std::string sentence = fmt::format("This {}.", join(deeds, ", and "));
    if (consents.empty() || reporter.confirm(sentence + " Go on?")) return;
    throw Error("nothing has been installed, since that needs your consent",
                {by_hand("to say yes, add " + join(flags, " "))}, {sentence});
}

std::optional<Toolkit> install_as_shown(Context& context, const InstallPlan& plan, const InstallOptions& options,
                                        const Reporter& reporter) try {
    if (options.mirror) {
        fill_mirror(context, plan, *options.mirror, reporter);
        reporter.say(
            std::ranges::any_of(plan.downloads(), &Download::is_from_index)
                ? fmt::format("To install from it, set PIP_NO_INDEX to 1, and PIP_FIND_LINKS to {}", *options.mirror)
                : fmt::format("To install from it, set CUDAENV_MIRROR to {}{}", this_system.file_address,
                              options.mirror->generic_string()));
        return std::nullopt;
    }
    auto toolkit = carry_out(context, plan, reporter);
    if (!plan.conda.toolkit) reporter.warn_of_each(unapplied_patches(context, toolkit ? toolkit->version : plan.cuda));
    context.reload();
    return toolkit;
} catch (const Error& error) {
    Fixes fixes = options.mirror ? Fixes() : with_download_manager(context, plan);
    append(fixes, plan.other_sources);
    throw with_ways_round(error, fixes);
}

std::optional<LockFile> lock_for(const Request& request, bool required) {
    const bool is_project = request.origin == Origin::project;
    auto lock = is_project ? read_lock_beside(request.file) : std::nullopt;
    if (lock && lock->agrees_with(request.choice)) return lock;
    if (!required) return std::nullopt;
    if (!is_project)
        throw Error("--locked installs what a project's .cuda-version asks for, and that is not what decides here", {},
                    {asked_for_by(request)});
    throw Error(lock ? fmt::format("{0}.lock was made for another pin than {0}", request.file)
                     : fmt::format("there is no {}.lock", request.file),
                {by_running("cudaenv lock")});
}

InstallRequest with_options(const Context& context, InstallRequest request, const InstallOptions& options) {
    if (request.installer.empty()) request.source = install_source(context, options.source);
    refuse_what_source_cannot_do(request, options);
    if (options.is_for_elsewhere() && options.installs()) {
        throw usage_error("another platform's files cannot be installed here",
                          "give --platform together with --download-only DIR or --dry-run");
    }
    request.options = options;
    return request;
}

InstallReport install_with_consent(Context& context, const InstallPlan& plan, const InstallOptions& options,
                                   const Reporter& reporter) {
    InstallReport report{plan};
    const auto work = [&] {
        if (!show_install(context, plan, options, reporter) || options.dry_run) return exit_status::done;
        require_consent(consents_for(plan, options), reporter);
        report.toolkit = install_as_shown(context, plan, options, reporter);
        return exit_status::done;
    };
    report.status = catch_errors(work, reporter.fail);
    context.reload();
    return report;
}

}  // namespace cudaenv
