#include "shell/cmd_window.hpp"

#include "core/applied.hpp"
#include "platform/console.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"
#include "python/environment.hpp"
#include "select/effect.hpp"
#include "shell/hook.hpp"
#include "store/shims.hpp"
#include "util/records.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view prompt_mark = "[CUDA ";

// The number of the cmd that the applied selection was made for, unless it was chosen for every folder.
std::optional<std::uint64_t> recorded_window(const Variables& variables) {
    if (!on_windows) return std::nullopt;
    for (const auto& record : unpack_records(variables.get(receipt_variable))) {
        if (record.size() == 2 && record[0] == "window") return parse_number(record[1]);
    }
    return std::nullopt;
}

bool do_shims_lead(const Variables& variables) {
    const auto nvcc = find_program("nvcc", variables);
    return nvcc && is_shim(*nvcc) && is_batch_file_first(variables);
}

Plan with_shims_for_cmd(Plan plan, const Store& store, bool follows_folder) {
    for (auto& [name, entries] : plan.prefixes) {
        if (name != "PATH") continue;
        const bool leads = follows_folder || entries.front() == store.shims().string();
        std::erase(entries, store.shims().string());
        const Strings shims = shim_entries(store);
        entries.insert(leads ? entries.begin() : entries.end(), shims.begin(), shims.end());
    }
    for (auto& [name, value] : plan.values) {
        if (follows_folder && name == "CUDACXX" && value) value = (store.shims() / "nvcc.exe").string();
    }
    return plan;
}

void apply_in_window(const Store& store, const Plan& plan, Variables& variables) {
    if (plan.empty()) {
        // The nvcc on the machine's PATH would run in a pinned folder too.
        if (!is_folder(store.shims()) || do_shims_lead(variables)) return;
        Strings entries = shim_entries(store);
        append(entries, variables.entries("PATH"));
        return variables.set_entries("PATH", entries);
    }
    Variables usual = variables;
    apply_plan(plan, usual);
    const bool follows_folder = trim(variables.get("CUDAENV_VERSION")).empty();
    apply_plan(with_shims_for_cmd(plan, store, follows_folder), variables);
    // It is the same selection, so is_applied() must know it.
    Records receipt = unpack_records(variables.get(receipt_variable));
    receipt.front() = unpack_records(usual.get(receipt_variable)).front();
    if (follows_folder && !callers().empty()) receipt.push_back({"window", std::to_string(callers().front().number)});
    variables.set(receipt_variable, pack_records(receipt));
}

// No receipt can undo this, since conda and venv put their own names in front of it.
void mark_prompt(const std::optional<Activation>& activation, Variables& variables) {
    const std::string earlier = variables.find("PROMPT").value_or("$P$G");
    std::string prompt = std::string(before(earlier, prompt_mark)).append(after(after(earlier, prompt_mark), "] "));
    if (activation && activation->selection.toolkit && activation->selection.request.origin == Origin::project)
        prompt = fmt::format("{}{}] {}", prompt_mark, activation->selection.toolkit->version.first(2), prompt);
    if (prompt != earlier) variables.set("PROMPT", prompt);
}

std::optional<Activation> activation_if_met(const Context& context) {
    try {
        return activate(context, find_request(context));
    } catch (const Error&) {
        return std::nullopt;  // the hook says why
    }
}

}  // namespace

WindowUpdate update_cmd_window(const Context& context) {
    const auto activation = activation_if_met(context);
    const HookResult hook = run_hook(context, "", Occasion::start, [&](const Plan& plan, Variables& variables) {
        apply_in_window(context.store(), plan, variables);
    });
    WindowUpdate update{context.variables(), hook.message};
    for (const auto& [name, value] : hook.changes) update.variables.set(name, value);
    mark_prompt(activation, update.variables);
    if (activation && !is_applied(activation->plan, context.variables()))
        update.title = activation->selection.toolkit ? activation->selection.title() : "the system's own CUDA";
    return update;
}

bool is_cmd_window_current(const Context& context) {
    const auto activation = activation_if_met(context);
    return activation && is_applied(activation->plan, context.variables()) &&
           shortened_paths(activation->plan, context.variables()).empty();
}

void follow_folder_in_cmd(const Store& store) {
    // By its whole path, since cmd looks in the folder first, and that may be a stranger's.
    const std::string file = replace_all(batch_file_of(store).string(), "$", "$$");
    const std::string follow = fmt::format(R"(&if exist "{0}" "{0}" internal-window --after-cd)", file);
    Strings names{"cd", "chdir", "pushd", "popd", "cd..", "cd\\"};
    append(names, drive_names());
    for (const auto& name : names) define_cmd_macro(name, fmt::format("{} $*{}", name, follow));
    // Activating the environment that holds cudaenv.exe puts it ahead of the batch file.
    if (is_set_up_from_python(store)) define_cmd_macro("cudaenv", "cudaenv.bat $*");
}

Path inherited_project(const Surroundings& surroundings, const Strings& launchers) {
    Path project = recorded_project(surroundings.variables);
    if (is_inactive_environment(surroundings.variables, project)) return {};
    const auto window = recorded_window(surroundings.variables);
    if (!window || project.empty()) return project;
    if (!pinned_folder_of(surroundings.folder.value_or(Path())).empty()) return {};
    const auto starter = std::ranges::find_if(
        callers(), [&](const Caller& caller) { return !matches_any(launchers, lower(caller.name)); });
    return starter != callers().end() && starter->number == *window ? Path() : project;
}

std::optional<Problem> left_in_window(const Surroundings& surroundings, const Activation& activation) {
    const Variables& variables = surroundings.variables;
    if (!recorded_window(variables)) return std::nullopt;
    const Path project = recorded_project(variables);
    const Fixes fixes{by_running("cudaenv use", "to get this folder's")};
    if (!is_applied(activation.plan, variables)) {
        return Problem{fmt::format("warning: CUDA_PATH and the DLLs on PATH in this window are still those of {}",
                                   project.empty() ? "an earlier default" : project.string()),
                       fixes};
    }
    if (project.empty() || is_environment_prefix(project) ||
        project == pinned_folder_of(surroundings.folder.value_or(Path())))
        return std::nullopt;
    return Problem{fmt::format("warning: this runs outside {}, with the {} that the window has from there", project,
                               activation.selection.title()),
                   fixes};
}

}  // namespace cudaenv
