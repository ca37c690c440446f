#include "core/applied.hpp"
#include "discover/recognise.hpp"
#include "discover/search.hpp"
#include "doctor/checks.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"
#include "select/request.hpp"
#include "store/shims.hpp"

namespace cudaenv::doctor {
namespace {

bool read_knowledge(Situation& situation, Problems& findings) {
    try {
        situation.context.knowledge().rows("releases", "release");  // any table makes it read the user's files
        situation.knowledge = situation.context.knowledge();
        return true;
    } catch (const Error& error) {
        findings.push_back(finding_from("damaged-knowledge", Severity::error, error.problem(),
                                        by_hand("correct that file, or move it out of registry.d")));
        return false;
    }
}

bool read_store(Situation& situation, Problems& findings) {
    try {
        situation.catalog = situation.context.catalog();
        return true;
    } catch (const Error& error) {
        findings.push_back(
            finding_from("damaged-store", Severity::error, error.problem(), by_running("cudaenv repair")));
        return false;
    }
}

Problem unmet(const Error& error) {
    return finding_from("selection-unmet", Severity::error, error.problem(),
                        by_hand("select one of those that `cudaenv list` shows"));
}

std::optional<Selection> find_selection(const Situation& situation, Problems& findings) {
    try {
        const Request request = find_request(situation.context);
        for (const auto& warning : request.warnings)
            findings.push_back(
                finding("pin-unknown-key", Severity::warning, warning, {by_hand("correct or delete that line")}));
        if (request.lock == Request::Lock::stale) {
            findings.back() =
                finding("lock-stale", Severity::warning, request.warnings.back(), {by_running("cudaenv lock")});
        } else if (request.lock == Request::Lock::unreadable) {
            findings.back() =
                finding("lock-unreadable", Severity::warning, request.warnings.back(),
                        {by_hand("restore the lock from version control, or delete it", {"cudaenv lock"})});
        }
        return resolve(situation.catalog, request);
    } catch (const Error& error) {
        findings.push_back(unmet(error));
        return std::nullopt;
    }
}

void take_system_toolkit(Situation& situation) {
    const auto nvcc = program_behind_shims("nvcc", situation.variables);
    if (!nvcc) return;
    for (const auto& layout : layouts_at(real_path(*nvcc).parent_path(), situation.knowledge)) {
        situation.toolkit = recognise_toolkit(layout, situation.knowledge);
        if (!situation.toolkit) continue;
        situation.toolkit->name = situation.toolkit->version.text();
        situation.layout = layout;
        return;
    }
}

void take_selection(Situation& situation, const Selection& selection) {
    const Activation& activation = situation.activation.emplace(preview_activation(situation.context, selection));
    situation.applied = is_applied(activation.plan, situation.variables);
    if (!situation.applied) situation.variables = activation.applied_to(situation.variables);
    if (!selection.toolkit) return take_system_toolkit(situation);
    situation.toolkit = activation.selection.toolkit;
    situation.companions = selection.versions();
    situation.layout = examine_toolkit(*selection.toolkit, situation.knowledge).layout;
}

void read_selection(Situation& situation, Problems& findings) {
    const auto selection = find_selection(situation, findings);
    try {
        check_toolkits(situation, selection.value_or(Selection()), findings);
        check_companion_trees(situation, selection.value_or(Selection()), findings);
        if (selection && !holds_error(findings)) take_selection(situation, *selection);
    } catch (const Error& error) {
        findings.push_back(unmet(error));
    }
}

}  // namespace

Path Situation::system_path(const std::string& relative) const {
    return below(system_root(context.variables()), relative);
}

OwnFiles Situation::own() const {
    return has_selected_toolkit() ? own_files(context, *activation) : OwnFiles{layout};
}

Problem finding_from(std::string code, Severity severity, Problem problem, const Fix& usual_fix) {
    if (problem.fixes.empty()) problem.fixes = {usual_fix};
    return problem.as(std::move(code), severity);
}

Situation examine(const Context& context, const std::optional<Driver>& described, Problems& findings) {
    Situation situation{.context = context, .knowledge = Knowledge(), .variables = context.variables()};
    const bool has_store = read_store(situation, findings);
    if (read_knowledge(situation, findings) && has_store) read_selection(situation, findings);
    try {
        situation.driver = described ? *described : query_driver(context, situation.variables);
    } catch (const Error& error) {
        throw_if_interrupted();
        situation.driver = {.state = Driver::State::broken,
                            .problem = {fmt::format("the driver could not be asked: {}", error.what()),
                                        {by_hand("fix that", {"cudaenv doctor"})}}};
    }
    try {
        situation.environment = active_environment(situation.variables);
        if (situation.activation && !situation.environment.site_packages.empty())
            situation.python = inspect_environment(situation.knowledge, situation.environment, situation.variables);
        if (situation.environment.prefix.empty())
            situation.environment = environment_at(find_program("python", situation.variables).value_or(Path()));
    } catch (const Error& error) {
        throw_if_interrupted();
        findings.push_back(finding_from("check-failed", Severity::warning,
                                        error.problem().led_by("could not check the Python environment"),
                                        by_hand("fix that", {"cudaenv doctor"})));
    }
    return situation;
}

}  // namespace cudaenv::doctor
