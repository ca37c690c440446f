#include "plan/own_environment.hpp"

#include "platform/files.hpp"
#include "util/value.hpp"

namespace cudaenv {
namespace {

constexpr const char* record_name = "cudaenv-sync.json";

std::string mark_of_packages(const Path& folder) {
    Strings names = list_folder(folder / "conda-meta");
    for (const auto& packages : all_site_packages(folder)) {
        for (const auto& name : list_folder(packages)) {
            if (name != "__pycache__" && !contains(name, "cudaenv")) names.push_back(name);
        }
    }
    return quick_hash(join(names, "\n"));
}

// A record that came with the project, or that was copied from another folder, is of no account.
std::optional<SyncRecord> read_record(const Path& file, const Path& folder) try {
    const Value record = parse_json(read_file(file, std::size_t{1} << 20).value_or(""), file.string());
    if (record.text("folder") != quick_hash(folder.string())) return std::nullopt;
    return SyncRecord{record.text("made_for"), record.texts("done"), record.text("packages"),
                      record.text("working_imports")};
} catch (const Error&) {
    return std::nullopt;
}

}  // namespace

bool EnvironmentState::is_unchanged() const {
    return record.packages == mark_of_packages(folder);
}

void EnvironmentState::save() {
    record.packages = mark_of_packages(folder);
    replace_file(record_file,
                 to_json(Value::object({{"folder", quick_hash(folder.string())},
                                        {"made_for", record.made_for},
                                        {"done", record.done},
                                        {"packages", record.packages},
                                        {"working_imports", record.working_imports}})),
                 Durability::cached);
}

EnvironmentState state_of_environment(const Path& folder, const Path& work_folder) {
    EnvironmentState state{folder, folder / record_name};
    state.exists = is_present(folder) && !(is_real_folder(folder) && list_folder(folder).empty());
    auto record = is_link(folder) || is_link(state.record_file) ? std::nullopt : read_record(state.record_file, folder);
    state.is_own = record.has_value();
    if (!state.is_own) {
        state.record_file = work_folder / record_name;
        if (state.exists) record = read_record(state.record_file, folder);
    }
    state.record = record.value_or(SyncRecord());
    return state;
}

void claim_environment(EnvironmentState& state) {
    state.exists = state.is_own = true;
    state.record_file = state.folder / record_name;
    state.record = {};
    // uv writes one, and conda does not.
    if (!is_present(state.folder / ".gitignore")) replace_file(state.folder / ".gitignore", "*\n", Durability::cached);
    state.save();
}

}  // namespace cudaenv
