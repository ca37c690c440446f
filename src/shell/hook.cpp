#include "shell/hook.hpp"

#include "core/applied.hpp"
#include "platform/messages.hpp"
#include "select/activation.hpp"
#include "store/shims.hpp"
#include "util/embedded.hpp"
#include "util/records.hpp"

namespace cudaenv {
namespace {

// direnv and a virtual environment's `deactivate` restore a copy of the environment that they took earlier. That can
// bring back a selection that has since been left, so the hook keeps the receipts that such a copy may hold.
struct Memo {
    std::string other_managers;  // changes whenever one of them enters or leaves
    std::string last_message;
    Strings copied_receipts;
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

void take_off_copies(Memo& memo, const std::string& receipt, Variables& variables) {
    constexpr std::size_t most_receipts = 4;
    for (const auto& copied : memo.copied_receipts) undo_receipt(copied, variables);
    if (memo.other_managers.empty()) memo.copied_receipts.clear();
    if (!memo.other_managers.empty() && !receipt.empty()) add_once(memo.copied_receipts, receipt);
    if (memo.copied_receipts.size() > most_receipts) memo.copied_receipts.erase(memo.copied_receipts.begin());
}

Plan plan_for_unmet_selection(const Context& context) {
    try {
        renew_shims_if_possible(context);
        return plan_shims_only(context.store().shims());
    } catch (const Error&) {
        return {};
    }
}

Plan wanted_plan(const Context& context, std::string& message) {
    try {
        const Request request = find_request(context);
        for (const auto& warning : request.warnings) message += describe_error(Error("warning: " + warning));
        return activate(context, request).plan;
    } catch (const Error& error) {
        message += describe_error(error);
    } catch (const std::exception& unexpected) {
        message += describe_error(Error(unexpected.what()));
    }
    return plan_for_unmet_selection(context);
}

}  // namespace

HookResult run_hook(const Context& context, std::string_view packed_memo) {
    const Variables& current = context.variables();
    Memo memo = unpack_memo(packed_memo);
    HookResult result;

    const std::string managers = state_of_other_managers(current);
    const bool managers_acted = std::exchange(memo.other_managers, managers) != managers;
    const Plan plan = wanted_plan(context, result.message);
    if (managers_acted || !is_applied(plan, current)) {
        Variables wanted = without_plan(current);
        if (managers_acted) take_off_copies(memo, current.get(receipt_variable), wanted);
        apply_plan(plan, wanted);
        result.changes = difference(current, wanted);
    }

    const std::string message = result.message.empty() ? "" : quick_hash(result.message);
    if (std::exchange(memo.last_message, message) == message) result.message.clear();
    result.memo = pack_records({{memo.other_managers, memo.last_message}, memo.copied_receipts});
    return result;
}

std::string integration_script(const Context& context, const Shell& shell) {
    // Two programs, so that the hook outlives either the store or the installation being moved.
    const Path installed = installed_shim_program(context.surroundings());
    const Path stored = renew_shims_if_possible(context) ? stored_shim_program(context.store()) : installed;
    const std::string completions = "completions/cudaenv." + std::string(after(shell.script, "."));
    const std::map<std::string, std::string> values{
        {"INSTALLED_HOOK", shell.quote_path(installed)},
        {"STORED_HOOK", shell.quote_path(stored)},
        {"PROGRAM", shell.quote_path(installed_program(context.surroundings()))},
        {"PROGRAM_NAME", shell.quote(program_file("cudaenv"))},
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
