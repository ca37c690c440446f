#include "install/host_compiler.hpp"

#include "core/applied.hpp"
#include "machine/fit.hpp"
#include "machine/host_compilers.hpp"
#include "select/activation.hpp"
#include "select/build_settings.hpp"

namespace cudaenv {
namespace {

// The toolkit of a plan. One that is not here yet has no files, so the registry speaks for it.
struct PlannedToolkit {
    Toolkit toolkit;
    Layout layout;
    CompilerRange gcc;
};

PlannedToolkit planned_toolkit(const Knowledge& knowledge, const InstallPlan& plan) {
    const Toolkit toolkit =
        plan.registered.value_or(Toolkit{.name = plan.cuda.text(), .version = plan.cuda, .compiler = true});
    const Layout layout = plan.registered ? read_layout(toolkit.root, knowledge).value_or(Layout()) : Layout();
    // For a toolkit that is newer than the registry.
    constexpr CompilerRange any{.oldest = 0, .newest = 99};
    return {toolkit, layout, accepted_compilers(knowledge, layout, plan.cuda, CompilerFamily::gcc).value_or(any)};
}

void plan_conda_gcc(const Context& context, const Toolkit& toolkit, const CompilerRange& range, InstallPlan& plan) {
    plan.compiler = find_stored_gcc(context, range.oldest, range.newest).value_or(Path());
    if (plan.compiler.empty()) solve_compiler(context, range.oldest, range.newest, plan.conda);
    if (auto misfit = glibc_misfit(context.knowledge(), context.variables(), toolkit)) {
        if (misfit->code == "glibc-too-new")
            misfit = {misfit->cause,
                      {},
                      {"this GCC has older headers of its own, so only the builds that use it avoid that"}};
        plan.warnings.push_back(*misfit);
    }
}

void plan_asked_gcc(const Context& context, const InstallRequest& request, InstallPlan& plan) {
    const Version& named = request.choice.gcc;
    auto [toolkit, layout, range] = planned_toolkit(context.knowledge(), plan);
    if (!named.empty() && !range.covers(named[0])) {
        throw Error(fmt::format("the nvcc of CUDA {} refuses GCC {}", plan.cuda.first(2), named),
                    {by_hand(fmt::format("ask for gcc={}", named[0] > range.newest ? range.newest : range.oldest))});
    }
    if (!named.empty()) range = {named[0], named[0]};
    plan_conda_gcc(context, toolkit, range, plan);
    plan.stores_compiler =
        request.options.host_compiler && (plan.compiler.empty() || plan.compiler != toolkit.host_compiler);
}

// One such as g++-10. That of a conda environment is not taken, since it goes when the environment does.
Path systems_fitting_gcc(const HostCompilers& compilers, const std::vector<CompilerCandidate>& candidates) {
    const auto found = std::ranges::find_if(candidates, [&](const CompilerCandidate& candidate) {
        return name_of(candidate.program).starts_with("g++-") && compilers.judge(candidate).refusal.empty();
    });
    return found == candidates.end() ? Path() : found->program;
}

void plan_fitting_gcc(const Context& context, InstallPlan& plan) {
    const auto [toolkit, layout, range] = planned_toolkit(context.knowledge(), plan);
    if (!toolkit.compiler) return;
    const Variables variables = plan.registered
                                    ? preview_activation(context, {{}, toolkit}).applied_to(context.variables())
                                    : with_usual_path(without_plan(context.variables()));
    const HostCompilers compilers{context.knowledge(), layout, toolkit, variables};
    const auto candidates = compilers.candidates();
    const std::string refusal = compilers.judge(candidates.front()).refusal;
    if (refusal.empty()) return;
    // A download cannot help against the user's own variable, or a glibc that is too old.
    if (const std::string& setting = candidates.front().setting; !setting.empty()) {
        plan.warnings.push_back(finding("host-compiler", Severity::warning,
                                        fmt::format("{}; {} names it", refusal, setting),
                                        {by_hand(how_to_unset(setting) + ", and run this command again")}));
        return;
    }
    const auto misfit = glibc_misfit(context.knowledge(), context.variables(), toolkit);
    if (misfit && misfit->code == "glibc-too-old") return plan.warnings.push_back(*misfit);
    try {
        if (!misfit) plan.compiler = systems_fitting_gcc(compilers, candidates);
        if (plan.compiler.empty()) plan_conda_gcc(context, toolkit, range, plan);
        plan.stores_compiler = true;
        plan.compiler_refusal = refusal;
    } catch (const Error& error) {
        throw_if_interrupted();
        plan.warnings.push_back(error.within(refusal).problem().as("host-compiler", Severity::warning));
    }
}

}  // namespace

void plan_host_compiler(const Context& context, const InstallRequest& request, InstallPlan& plan) {
    if (request.options.host_compiler) return plan_asked_gcc(context, request, plan);
    if (!this_system.has_unix_builds || request.options.is_for_elsewhere()) return;
    const Version& named = request.choice.gcc;
    if (!named.empty() && !find_gcc(context, named, plan.registered.value_or(Toolkit()).host_compiler))
        plan_asked_gcc(context, request, plan);
    if (named.empty() && request.wants_fitting_gcc) plan_fitting_gcc(context, plan);
}

}  // namespace cudaenv
