#include "store/shims.hpp"

#include "knowledge/libraries.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"
#include "store/inventory.hpp"
#include "util/embedded.hpp"

namespace cudaenv {
namespace {

// Hidden, since the folder is on PATH.
std::string stored_name() {
    return on_windows ? ".cudaenv-shim.exe" : ".cudaenv-shim";
}

Strings with_standing_shims(const Knowledge& knowledge, Strings tools) {
    append(tools, knowledge.texts("layouts", "tools", "always"));
    return tools;
}

// A link to the stored program, or a copy of that program as any release had it.
bool is_made_as_shim(const Path& path) {
    constexpr std::string_view word_of_the_hook = "__cudaenv_memo";
    return is_link(path) ? read_link(path) == stored_name() : file_contains(path, word_of_the_hook);
}

// What cudaenv.bat runs when cudaenv.exe is not on PATH.
constexpr const char* spare_program = ".cudaenv.exe";

// On Windows it names the Python's folder that `setup` was run from.
constexpr const char* origin_note = ".cudaenv-origin";

// As pip and uv leave it. The system's own folders are on every PATH anyway.
bool is_pythons_folder(const Path& folder) {
    if (folder == "/usr/bin" || folder == "/usr/local/bin") return false;
    if (on_windows && same_ignoring_case(name_of(folder), "Scripts")) return true;
    return !find_paths(folder, "python*").empty() || !find_paths(folder, "pip*").empty();
}

// The store's copies look back to a Python's folder, since nothing else would tell them of pip's upgrade there.
Path installed_folder(const Surroundings& surroundings) {
    Path folder = surroundings.program.parent_path();
    if (!on_windows) return folder;
    Path origin = read_file(folder / origin_note).value_or("");
    const bool is_whole = is_file(origin / "cudaenv.exe") && is_file(origin / "cudaenv-shim.exe");
    return origin.is_absolute() && is_whole ? origin : folder;
}

// cmd can miss a label in a file whose lines end in LF alone.
std::string batch_script(const char* embedded) {
    return replace_all(embedded_file(embedded), "\n", "\r\n");
}

// An older copy that renews the programs still writes its own scripts.
bool are_batch_scripts_current(const Store& store) {
    return read_file(batch_file_of(store)) == batch_script("shims/cudaenv.bat") &&
           read_file(cmd_start_file(store)) == batch_script("shims/cmd-start.bat");
}

void write_batch_script(const Path& file, const char* embedded) {
    const std::string text = batch_script(embedded);
    if (read_file(file) != text) replace_file(file, text);
}

bool is_spare_current(const Store& store, const Surroundings& surroundings) {
    const Path program = installed_program(surroundings);
    return !is_file(program) || is_copy_of(program, store.shims() / spare_program);
}

void add_windows_files(const Store& store, const Surroundings& surroundings) {
    write_batch_script(batch_file_of(store), "shims/cudaenv.bat");
    write_batch_script(cmd_start_file(store), "shims/cmd-start.bat");
    const Path stored = stored_shim_program(store);
    const Path forwarder = powershells_program(store);
    if (!is_copy_of(stored, forwarder)) {
        make_folders(forwarder.parent_path());
        replace_with(forwarder, [&](const Path& beside) { hard_link_or_copy(stored, beside); });
    }
    if (is_spare_current(store, surroundings)) return;
    replace_with(store.shims() / spare_program,
                 [&](const Path& beside) { copy_regular_file(installed_program(surroundings), beside); });
}

}  // namespace

Path stored_shim_program(const Store& store) {
    return store.shims() / stored_name();
}

Path installed_shim_program(const Surroundings& surroundings) {
    const Path folder = installed_folder(surroundings);
    return is_file(folder / stored_name()) ? folder / stored_name() : folder / program_file("cudaenv-shim");
}

Path installed_program(const Surroundings& surroundings) {
    const Path folder = installed_folder(surroundings);
    return is_file(folder / spare_program) ? folder / spare_program : folder / program_file("cudaenv");
}

Path program_link(const Store& store) {
    return store.root / for_this_processor("program") / "cudaenv";
}

std::optional<Path> prepare_folder_for_path(const Store& store, const Surroundings& surroundings) {
    const Path folder = installed_folder(surroundings);
    const bool is_pythons = is_pythons_folder(folder);
    if (on_windows) {
        if (!is_pythons) {
            remove_tree_quietly(store.shims() / origin_note);
            return folder;
        }
        replace_file(store.shims() / origin_note, folder.string());
        return std::nullopt;
    }
    const Path link = program_link(store);
    if (!is_pythons) {
        if (is_link(link)) remove_tree_quietly(link);
        return folder;
    }
    make_folders(link.parent_path());
    if (is_present(link) && !is_link(link)) set_aside(store, link.parent_path(), {name_of(link)});
    replace_with(link, [&](const Path& beside) { make_link(surroundings.program, beside); });
    return link.parent_path();
}

bool is_set_up_from_python(const Store& store) {
    return is_file(on_windows ? store.shims() / origin_note : program_link(store));
}

Path batch_file_of(const Store& store) {
    return store.shims() / "cudaenv.bat";
}

Path cmd_start_file(const Store& store) {
    return store.shims() / cmd_start_name;
}

bool is_batch_file_first(const Variables& variables) {
    const auto program = find_program("cudaenv", variables);
    return program && is_shim(*program);
}

Strings shim_entries(const Store& store) {
    return {fmt::format(" {}", powershells_program(store).parent_path()), store.shims().string()};
}

Path powershells_program(const Store& store) {
    return store.shims() / "powershell" / "cudaenv.exe";
}

Path program_behind_powershells(const Surroundings& surroundings) {
    for (const auto& program : find_programs("cudaenv.exe", surroundings.variables)) {
        if (!is_file(program.parent_path().parent_path() / stored_name())) return program;
    }
    return surroundings.program.parent_path().parent_path() / spare_program;
}

bool is_shim(const Path& program) {
    return is_file(real_path(program).parent_path() / stored_name());
}

std::optional<Path> program_behind_shims(const std::string& name, const Variables& variables) {
    for (const auto& program : find_programs(name, variables)) {
        if (!is_shim(program)) return program;
    }
    return std::nullopt;
}

bool are_shims_current(const Store& store, const Surroundings& surroundings) {
    return is_copy_of(installed_shim_program(surroundings), stored_shim_program(store)) &&
           is_file(store.shims() / program_file("nvcc")) &&
           (!on_windows || (are_batch_scripts_current(store) && is_file(powershells_program(store)) &&
                            is_spare_current(store, surroundings)));
}

Strings shim_names(const Layout& layout, const Knowledge& knowledge) {
    Strings names;
    for (const auto& folder : layout.tools) {
        for (const auto& name : list_folder(folder.path)) {
            if (is_cuda_tool(knowledge, name) && is_executable(folder.path / name)) add_once(names, tool_name(name));
        }
    }
    return names;
}

void add_shims(const Store& store, const Surroundings& surroundings, const Knowledge& knowledge, const Strings& tools) {
    const Path installed = installed_shim_program(surroundings);
    const Path stored = stored_shim_program(store);
    if (!is_file(installed)) {
        throw Error(fmt::format("{} is missing, so there can be no shims", installed),
                    {by_hand("install cudaenv again")});
    }
    make_folders(store.shims());
    if (!is_copy_of(installed, stored)) {
        replace_with(stored, [&](const Path& beside) {
            copy_regular_file(installed, beside);
            flush_file(beside);
        });
    }
    for (const auto& tool : with_standing_shims(knowledge, tools)) {
        const Path shim = store.shims() / program_file(tool);
        if (is_copy_of(stored, shim)) continue;
        if (is_present(shim) && !is_made_as_shim(shim)) set_aside(store, store.shims(), {name_of(shim)});
        replace_with(shim, [&](const Path& beside) {
            this_system.has_symbolic_links ? make_link(stored_name(), beside) : hard_link_or_copy(stored, beside);
        });
    }
    if (on_windows) add_windows_files(store, surroundings);
}

void remove_other_shims(const Store& store, const Knowledge& knowledge, const Strings& tools) {
    const Strings wanted = with_standing_shims(knowledge, tools);
    for (const auto& name : list_folder(store.shims())) {
        const Path shim = store.shims() / name;
        if (is_cuda_tool(knowledge, name) && !holds(wanted, tool_name(name)) && is_made_as_shim(shim))
            remove_tree_quietly(shim);
    }
}

}  // namespace cudaenv
