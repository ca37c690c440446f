#include "plan/own_environment.hpp"

#include "platform/files.hpp"
#include "util/value.hpp"

namespace cudaenv {
namespace {

constexpr const char* record_name = "cudaenv-sync.json";
constexpr const char* announcement_name = "making-environment";

Strings contents_of(const Path& environment) {
    Paths folders = all_site_packages(environment);
    append(folders, {environment, environment / "conda-meta", environment / "bin", environment / "Scripts"});
    Strings names;
    for (const auto& folder : folders) {
        for (const auto& name : list_folder(folder)) {
            // People add their variables to that script.
            const std::uint64_t size = name.starts_with("activate") ? stamp_of(folder / name).size : 0;
            if (name != "__pycache__" && name != ".lock" && !contains(name, "cudaenv"))
                names.push_back(size == 0 ? name : fmt::format("{} {}", name, size));
        }
    }
    std::ranges::sort(names);
    return names;
}

Value read_record(const Path& file) try {
    Value record =
        is_link(file) ? Value() : parse_json(read_file(file, std::size_t{4} << 20).value_or(""), file.string());
    record.text("folder");
    return record;
} catch (const Error&) {
    return {};
}

Path record_file_of(const EnvironmentState& state) {
    return (state.is_own ? state.folder : state.work_folder) / record_name;
}

}  // namespace

bool EnvironmentState::has_users_additions() const {
    return record.has_additions || !std::ranges::includes(record.contents, contents_of(folder));
}

bool EnvironmentState::lacks_something() const {
    return !std::ranges::includes(contents_of(folder), record.contents);
}

void EnvironmentState::save() {
    record.contents = contents_of(folder);
    replace_file(record_file_of(*this),
                 to_json(Value::object({{"folder", quick_hash(folder.string())},
                                        {"made_for", record.made_for},
                                        {"done", record.done},
                                        {"contents", record.contents},
                                        {"has_additions", record.has_additions},
                                        {"working_imports", record.working_imports}})),
                 Durability::cached);
}

EnvironmentState state_of_environment(const Path& folder, const Path& work_folder) {
    EnvironmentState state{folder, work_folder};
    state.exists = is_present(folder) && !(is_real_folder(folder) && list_folder(folder).empty());
    if (!state.exists) return state;
    // A record that came with the project, or from another folder, is of no account.
    const auto is_for_here = [&](const Value& record) {
        return record.text_or("folder") == quick_hash(folder.string());
    };
    Value record = is_link(folder) ? Value() : read_record(folder / record_name);
    state.is_own = is_for_here(record);
    state.was_moved = !state.is_own && !record.is_null();
    if (!state.is_own) record = read_record(work_folder / record_name);
    if (is_for_here(record)) {
        state.record = {record.text_or("made_for"), record.texts("done"), record.texts("contents"),
                        record.flag("has_additions"), record.text_or("working_imports")};
    } else if (is_real_folder(folder) && read_file(work_folder / announcement_name) == folder.string()) {
        state.is_own =
            std::ranges::none_of(contents_of(folder), [](const std::string& name) { return name.ends_with("-info"); });
    }
    return state;
}

void announce_environment(const EnvironmentState& state) {
    replace_file(state.work_folder / announcement_name, state.folder.string(), Durability::cached);
}

void claim_environment(EnvironmentState& state) {
    state.exists = state.is_own = true;
    state.record = {};
    // uv writes one, and conda does not.
    if (!is_present(state.folder / ".gitignore")) replace_file(state.folder / ".gitignore", "*\n", Durability::cached);
    state.save();
    remove_tree(state.work_folder / announcement_name);
}

}  // namespace cudaenv
