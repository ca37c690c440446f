#include "store/shims.hpp"

#include "knowledge/file_names.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"

namespace cudaenv {
namespace {

// Hidden, since the folder is on PATH.
std::string stored_name() {
    return program_file(".cudaenv-shim");
}

Strings with_standing_shims(const Knowledge& knowledge, Strings tools) {
    append(tools, knowledge.texts("layouts", "tools", "always"));
    return tools;
}

}  // namespace

Path stored_shim_program(const Store& store) {
    return store.shims() / stored_name();
}

Path installed_shim_program(const Surroundings& surroundings) {
    const Path folder = surroundings.program.parent_path();
    return is_file(folder / stored_name()) ? folder / stored_name() : folder / program_file("cudaenv-shim");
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
           is_file(store.shims() / program_file("nvcc"));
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
                    {"to mend it: install cudaenv again"});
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
        replace_with(shim, [&](const Path& beside) {
            on_windows ? hard_link_or_copy(stored, beside) : make_link(stored_name(), beside);
        });
    }
}

void remove_other_shims(const Store& store, const Knowledge& knowledge, const Strings& tools) {
    const Strings wanted = with_standing_shims(knowledge, tools);
    for (const auto& name : list_folder(store.shims())) {
        if (is_cuda_tool(knowledge, name) && !holds(wanted, tool_name(name))) remove_tree_quietly(store.shims() / name);
    }
    clear_old_temporaries(store.shims());
}

}  // namespace cudaenv
