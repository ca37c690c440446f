#include "select/desktop.hpp"

#include "core/applied.hpp"
#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "platform/windows_registry.hpp"
#include "select/activation.hpp"
#include "select/ascii_root.hpp"
#include "select/cmd_start.hpp"
#include "store/shims.hpp"
#include "store/transaction.hpp"
#include "util/records.hpp"

namespace cudaenv {
namespace {

constexpr const char* user_key = "Environment";
constexpr const char* machine_key = R"(SYSTEM\CurrentControlSet\Control\Session Manager\Environment)";
constexpr const char* state_key = R"(Software\cudaenv)";
constexpr const char* state_name = "Desktop";

// What has been done to the user's environment. It lies in the registry too, so that --undo outlives the store.
struct DesktopState {
    std::string store;
    std::string setup_receipt;
    std::string choice_receipt;
    Strings expanding;  // the variables whose type was REG_EXPAND_SZ
};

DesktopState read_state() {
    const Records records =
        unpack_records(read_registry(Hive::user, state_key, state_name).value_or(RegistryValue()).text);
    if (records.size() != 2 || records[0].size() != 3) return {};
    return {records[0][0], records[0][1], records[0][2], records[1]};
}

void write_state(const DesktopState& state) {
    const bool nothing_done = state.setup_receipt.empty() && state.choice_receipt.empty();
    const RegistryValue value{
        pack_records({{state.store, state.setup_receipt, state.choice_receipt}, state.expanding})};
    write_user_registry(state_key, state_name, nothing_done ? std::nullopt : std::optional(value));
}

// Every variable that a plan can touch, under the spelling that Windows gives it.
Strings planned_names(const Knowledge& knowledge) {
    const Plan fullest = plan_environment({.root = "root", .host_compiler = "compiler", .compiler = true}, {}, {});
    // No plan here has the last two, but a stored receipt may.
    Strings names{"Path", receipt_variable, "INCLUDE", "LIB"};
    for (const auto& [name, value] : fullest.values) names.push_back(name);
    for (const auto& variable : knowledge.texts("companions", "companion", "variables"))
        names.emplace_back(before(variable, "="));
    for (const auto& row : knowledge.rows("architectures", "architecture_variable")) names.push_back(row.text("name"));
    return names;
}

std::string apply_and_take_receipt(const Plan& plan, Variables& variables) {
    apply_plan(plan, variables);
    std::string receipt = variables.get(receipt_variable);
    variables.set(receipt_variable, std::nullopt);
    return receipt;
}

// What a new process gets: the user's values over the machine's, but for PATH the machine's entries and then the
// user's.
Variables as_inherited(const Variables& user, const Strings& names) {
    Variables merged = user;
    for (const auto& name : names) {
        const auto value = read_registry(Hive::machine, machine_key, name);
        if (value && name == "Path") merged.set(name, expanded(*value) + list_separator + user.get(name));
        if (value && !merged.find(name)) merged.set(name, expanded(*value));
    }
    return merged;
}

void warn_of_machine_entries(const Locations& locations) {
    Paths ours = locations.libraries;
    add_once(ours, locations.tools());
    Strings names{"nvcc.exe"};
    for (const auto& folder : ours) {
        for (const char* pattern : {"cudart64_*.dll", "cublas64_*.dll", "cudnn64_*.dll"}) {
            for (const auto& file : find_paths(folder, pattern)) add_once(names, name_of(file));
        }
    }
    for (const auto& folder : as_inherited({}, {"Path"}).folders("PATH")) {
        const auto same = [&](const Path& own) { return is_same_file(own, folder); };
        Strings winners = names;
        std::erase_if(winners, [&](const std::string& name) { return !is_file(folder / name); });
        if (winners.empty() || std::ranges::any_of(ours, same)) continue;
        Fixes fixes{
            by_running("cudaenv link ENV", "for a Python"),
            by_running("cudaenv exec -- PROGRAM", "for one program"),
            {.advice = "as an administrator, run SystemPropertiesAdvanced, press Environment Variables, edit Path "
                       "under System variables, and delete that entry",
             .purpose = "for all"}};
        Strings facts{"that entry is in the machine's PATH, which Windows puts ahead of yours"};
        if (is_in_autorun()) {
            facts.emplace_back(
                "a new cmd window puts your default first, and so does a PowerShell with cudaenv's hook");
        } else {
            fixes.insert(fixes.begin(), by_running("cudaenv setup", "for new windows"));
        }
        warn(fmt::format("for programs started from the desktop, {} still comes from {}", join(winners, ", "), folder),
             fixes, facts);
    }
}

Plan plan_global_choice(const Context& context, const Variables& user) {
    const auto& choice = context.catalog().global;
    if (!choice || choice->toolkit.kind == Spec::Kind::system) return {};
    try {
        const Activation activation = activate(context, {*choice, Origin::global, context.store().registry()});
        warn_of_machine_entries(activation.locations);
        Plan plan = plan_environment(activation.locations, {{}, choice->library_path != LibraryPath::off}, user);
        spell_root_for_nvrtc(activation.locations, plan);
        std::erase_if(plan.prefixes, [](const auto& prefix) { return prefix.first != "PATH"; });
        // It is the shim that gives nvcc a cl.exe.
        Strings& entries = plan.prefixes.front().second;
        const Strings shims = activation.locations.compiler ? shim_entries(context.store()) : Strings();
        entries.insert(entries.begin(), shims.begin(), shims.end());
        return plan;
    } catch (const Error& error) {
        warn(error.problem().led_by("programs started from the desktop get no CUDA"));
        return {};
    }
}

enum class Setup { keep, add, undo };

void update_desktop(const Context& context, Setup setup) {
    const File lock = lock_store(context.store());
    DesktopState state = read_state();
    Variables before;
    const Strings names = planned_names(context.knowledge());
    for (const auto& name : names) {
        const auto value = read_registry(Hive::user, user_key, name);
        if (value) before.set(name, value->text);
        if (value) std::erase(state.expanding, lower(name));
        if (value ? value->expands : name == "Path") add_once(state.expanding, lower(name));
    }

    Variables user = before;
    user.set(receipt_variable, std::nullopt);
    undo_receipt(std::exchange(state.choice_receipt, ""), user);
    if (setup != Setup::keep) undo_receipt(std::exchange(state.setup_receipt, ""), user);
    if (setup == Setup::add) {
        Strings folders = shim_entries(context.store());
        if (const auto own = prepare_folder_for_path(context.store(), context.surroundings()))
            add_once(folders, own->string());
        state.setup_receipt = apply_and_take_receipt({{}, {{"PATH", folders}}}, user);
    }
    if (const Plan plan = setup == Setup::undo ? Plan() : plan_global_choice(context, user); !plan.empty()) {
        // With this receipt a shell can take the choice off again.
        Variables inherited = as_inherited(user, names);
        const std::string inherited_receipt = for_undoing_only(apply_and_take_receipt(plan, inherited));
        state.choice_receipt = apply_and_take_receipt(plan, user);
        user.set(receipt_variable, inherited_receipt);
    }

    state.store = context.store().root.string();
    // A receipt goes in before the change that it records, and out after the undoing.
    if (setup != Setup::undo) write_state(state);
    for (const auto& [name, text] : difference(before, user)) {
        const RegistryValue value{text.value_or(""), holds(state.expanding, lower(name))};
        write_user_registry(user_key, name == "PATH" ? "Path" : name, text ? std::optional(value) : std::nullopt);
    }
    if (setup == Setup::undo) write_state(state);
    if (before.all() != user.all()) broadcast_environment_change();
}

}  // namespace

void set_up_desktop(const Context& context) {
    if (!on_windows) return;
    add_to_autorun(context.store());
    update_desktop(context, Setup::add);
}

void publish_global_choice(const Context& context) {
    if (on_windows) update_desktop(context, Setup::keep);
}

void renew_published_choice(const Context& context) {
    if (read_state().store == context.store().root.string()) update_desktop(context, Setup::keep);
}

bool undo_desktop(const Context& context) {
    const bool was_in_autorun = remove_from_autorun();
    if (read_state().store.empty()) return was_in_autorun;
    update_desktop(context, Setup::undo);
    return true;
}

}  // namespace cudaenv
