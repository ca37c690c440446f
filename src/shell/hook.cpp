#include "shell/hook.hpp"

#include "core/applied.hpp"
#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "platform/process.hpp"
#include "select/activation.hpp"
#include "store/shims.hpp"
#include "util/embedded.hpp"
#include "util/records.hpp"

namespace cudaenv {
namespace {

// Other tools save variables and restore them later: a virtual environment, conda's activate.d scripts, direnv, and
// tmux, which gives a new session its client's PATH with its server's other variables. That can bring back a selection
// that has been left since, and without its receipt.
constexpr const char* copied_variable = "CUDAENV_COPIED";

Strings exported_receipts(const Variables& variables) {
    const Records records = unpack_records(variables.get(copied_variable));
    return records.empty() ? Strings() : records.front();
}

bool has_exported_copy(const std::string& receipt, const Variables& variables) {
    return std::ranges::any_of(variables.all(), [&](const auto& variable) {
        // The receipt names the variables that it changed; a copy lies in another.
        if (contains(receipt, "," + variable.first + ",")) return false;
        return std::ranges::any_of(variables.entries(variable.first), [&](const std::string& entry) {
            return !entry.empty() && mentions(receipt, entry);
        });
    });
}

bool is_selections_tools(const Context& context, const Path& folder) {
    if (is_within(folder, context.store().views())) return true;
    if (const auto site = context.site(); site && is_within(folder, site->views())) return true;
    if (!std::ranges::count(context.catalog().toolkits, folder.parent_path(), &Toolkit::root)) return false;
    const auto layout = read_layout(folder.parent_path(), context.knowledge());
    return layout && layout->self_contained;
}

// A selection puts its programs directly before the shims, which tells its entry from the same one of the user's.
// On Windows the desktop's PATH has that order too.
void drop_returned_entries(const Context& context, Variables& variables) {
    const std::string shims = context.store().shims().string();
    const std::string receipt = variables.get(receipt_variable);
    Strings entries = variables.entries("PATH");
    for (auto at = std::ssize(entries) - 1; at > 0 && !on_windows; --at) {
        const auto pair = entries.begin() + at - 1;
        if (pair[1] != shims || mentions(receipt, pair[0]) || !is_selections_tools(context, pair[0])) continue;
        entries.erase(pair, pair + 2);
        variables.set_entries("PATH", entries);
        --at;
    }
}

// The variables with no selection in them: neither the current one, nor one that is seen to have come back.
Variables without_leftovers(const Context& context) {
    Variables variables = context.variables();
    try {
        drop_returned_entries(context, variables);
    } catch (const Error&) {
        variables = context.variables();  // the store cannot be read, which the hook reports anyway
    }
    variables = without_plan(std::move(variables));
    for (const auto& receipt : exported_receipts(variables)) undo_receipt(receipt, variables);
    return variables;
}

// After a manager has acted: undoes all `receipts`, and notes `current` for as long as a manager is active.
void take_off_copies(Strings& receipts, Variables& variables, const std::string& current, bool manager_active) {
    constexpr std::size_t most_receipts = 8;
    for (const auto& receipt : receipts) undo_receipt(receipt, variables);
    if (!manager_active) receipts.clear();
    if (manager_active && !current.empty()) add_once(receipts, for_copies(current));
    if (receipts.size() > most_receipts) receipts.erase(receipts.begin());
}

// A copy in an exported variable outlives this shell, so its receipt is exported too.
void export_receipts(Strings receipts, Variables& variables) {
    std::erase_if(receipts, [&](const std::string& receipt) { return !has_exported_copy(receipt, variables); });
    variables.set(copied_variable, receipts.empty() ? std::nullopt : std::optional(pack_records({receipts})));
}

struct Memo {
    std::string other_managers;  // changes whenever one of them enters or leaves
    std::string last_message;
    Strings copied_receipts;  // current when one of them acted, so that its copy may hold what they record
};

Memo unpack_memo(std::string_view packed) {
    const Records records = unpack_records(packed);
    if (records.size() != 2 || records[0].size() != 2) return {};
    return {records[0][0], records[0][1], records[1]};
}

std::string state_of_other_managers(const Variables& variables) {
    const std::string state =
        variables.get("DIRENV_DIFF") + variables.get("VIRTUAL_ENV") + variables.get("CONDA_PREFIX");
    return state.empty() ? "" : quick_hash(state);
}

// A search path that lacks the selection was restored by a tool, or edited by hand. For PATH the first is the safer
// guess. Only a manager's scripts restore the others, and they leave them set.
bool was_restored(const Plan& plan, const Variables& variables, bool manager_active) {
    return std::ranges::any_of(shortened_paths(plan, variables), [&](const std::string& name) {
        return name == "PATH" || (manager_active && variables.find(name));
    });
}

// The start-up file adds nothing to PATH while the environment that holds cudaenv is active, as conda's base is.
// cudaenv must still be found once that is left.
void keep_cudaenv_on_path(const Context& context, Variables& variables) try {
    const Store& store = context.store();
    if (on_windows || !is_set_up_from_python(store)) return;
    Strings entries = variables.entries("PATH");
    const std::string folder = program_link(store).parent_path().string();
    if (entries.empty() || holds(entries, folder)) return;
    entries.push_back(folder);
    variables.set_entries("PATH", entries);
} catch (const Error&) {
    return;  // with no home there is no store, as the selection has said
}

Plan wanted_plan(const Context& context, std::string& message) {
    try {
        const Request request = find_request(context);
        for (const auto& warning : request.warnings) message += describe_problem({"warning: " + warning});
        Activation activation = activate(context, request);
        if (request.origin == Origin::shell) {
            if (const auto pin = outranked_pin(context, activation.selection)) message += describe_problem(*pin);
        }
        return std::move(activation.plan);
    } catch (const Error& error) {
        message += describe_problem(error.problem());
    } catch (const std::exception& unexpected) {
        message += describe_problem({unexpected.what()});
    }
    return plan_for_unmet_selection(context, pinned_folder_of(context.surroundings().folder.value_or(Path())));
}

// A tmux server gives the `cudaenv use` of the shell that started it to every later session. Inside tmux, this tells
// the server to take the choice from the shell that opens each session. No file changes.
void pass_choices_through_tmux(const Variables& variables) {
    const auto tmux = variables.get("TMUX").empty() ? std::nullopt : find_program("tmux", variables);
    if (!tmux) return;
    // Fixed places in the list, far behind the user's, so that each new shell can say the same again.
    int place = 900;
    Strings words;
    for (const auto& name : shell_choice_variables())
        append(words, {"set-option", "-gq", fmt::format("update-environment[{}]", place++), name, ";"});
    constexpr std::chrono::seconds limit{2};
    run_captured({*tmux, words, variables}, limit);
}

// Writes what tcsh's `cudaenv` alias runs into the store, if it can, and returns that file's path.
Path tcsh_command_file(const Path& store) {
    Path file = store / "command.tcsh";
    const std::string_view text = embedded_file("shims/init.tcsh-command");
    try {
        make_folders(store);
        if (read_file(file) != text) replace_file(file, text, Durability::cached);
    } catch (const Error&) {
        return file;  // in a read-only store the hook works all the same
    }
    return file;
}

}  // namespace

HookResult run_hook(const Context& context, std::string_view packed_memo, Occasion occasion, const PlanApplier& apply) {
    const Variables& current = context.variables();
    Memo memo = unpack_memo(packed_memo);
    HookResult result;

    const std::string managers = state_of_other_managers(current);
    const bool managers_acted = std::exchange(memo.other_managers, managers) != managers;
    const Plan plan = wanted_plan(context, result.message);
    Variables wanted = without_leftovers(context);
    const bool disturbed = occasion == Occasion::start || managers_acted || wanted.all() != without_plan(current).all();
    if (disturbed || !is_applied(plan, current) || was_restored(plan, current, !managers.empty())) {
        Strings& copied = memo.copied_receipts;
        for (const auto& receipt : exported_receipts(current)) add_once(copied, receipt);
        if (disturbed) take_off_copies(copied, wanted, current.get(receipt_variable), !managers.empty());
        if (disturbed) keep_cudaenv_on_path(context, wanted);
        export_receipts(copied, wanted);
        apply(plan, wanted);
        result.changes = difference(current, wanted);
    }

    const std::string message = result.message.empty() ? "" : quick_hash(result.message);
    if (std::exchange(memo.last_message, message) == message) result.message.clear();
    result.memo = pack_records({{memo.other_managers, memo.last_message}, memo.copied_receipts});
    return result;
}

std::string integration_script(const Context& context, const Shell& shell) {
    pass_choices_through_tmux(context.variables());
    // Two programs, so that the hook outlives either the store or the installation being moved.
    const Path installed = installed_shim_program(context.surroundings());
    const Path stored = renew_shims_if_possible(context) ? stored_shim_program(context.store()) : installed;
    const std::string completions = "completions/cudaenv." + std::string(after(shell.script, "."));
    const std::map<std::string, std::string> values{
        {"INSTALLED_HOOK", shell.quote_path(installed)},
        {"STORED_HOOK", shell.quote_path(stored)},
        {"PROGRAM", shell.quote_path(installed_program(context.surroundings()))},
        {"PROGRAM_NAME", shell.quote(program_file("cudaenv"))},
        {"COMMAND_FILE", shell.name == "tcsh" ? shell.quote_path(tcsh_command_file(context.store().root)) : ""},
        {"COMPLETIONS", std::string(embedded_file(completions))}};
    // Split first, so that a path that looks like a placeholder stays as it is.
    Strings pieces = split(embedded_file("shims/" + shell.script), '@');
    std::string script = pieces.front();
    for (std::size_t at = 1; at < pieces.size(); ++at) {
        const auto value = values.find(pieces[at]);
        script += value == values.end() ? "@" + pieces[at] : value->second + pieces.at(++at);
    }
    return script;
}

}  // namespace cudaenv
