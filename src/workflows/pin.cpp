#include "workflows/pin.hpp"

#include "install/lock.hpp"
#include "platform/files.hpp"
#include "store/noted_folders.hpp"

namespace cudaenv {
namespace {

// A repository can bring a link that points anywhere, so a link is replaced, and neither read nor written through.
std::optional<std::string> text_of_pin(const Path& file) {
    return is_link(file) ? std::nullopt : read_file(file, largest_pin);
}

void replace_project_file(const Path& file, const std::string& text) {
    if (is_link(file)) remove_tree(file);
    replace_file(file, text);
}

}  // namespace

std::optional<Choice> pinned_choice(const Context& context, const Path& file) {
    const auto text = text_of_pin(file);
    return text ? std::optional(parse_pin(*text, file.string(), companion_keys(context)).choice) : std::nullopt;
}

void write_pin(const Context& context, const Path& file, const Choice& choice) {
    replace_project_file(file, format_pin(choice, text_of_pin(file).value_or(""), companion_keys(context)));
}

bool remove_pin(const Path& file) {
    clear_abandoned_temporaries(file.parent_path());
    if (is_folder(file)) throw Error(fmt::format("{} is a folder, so it has been left alone", file));
    const bool was_there = is_present(file);
    remove_tree(file);
    return was_there;
}

std::pair<Path, LockFile> write_lock(const Context& context, InstallSource source, const std::string& profile,
                                     bool update, const Reporter& reporter) {
    const auto request = find_project_request(context);
    if (!request) throw Error("there is no .cuda-version here or above", {by_running("cudaenv local VERSION")});
    const Path file = request->file.parent_path() / lock_file_name;
    // --update replaces a damaged lock, but must not lose what a later format says.
    const bool starts_afresh = update && !(is_file(file) && is_newer_lock(read_file(file).value_or("")));
    const LockFile earlier = starts_afresh ? LockFile() : read_lock_beside(request->file).value_or(LockFile());
    const LockFile locked = make_lock(context, {request->choice, earlier, profile, update, source}, reporter);
    replace_project_file(file, format_lock_file(locked));
    note_folder(context.store(), Noted::pinned, request->project());
    return {file, locked};
}

Problems outranking_choice(const Context& context, Origin origin) {
    try {
        const Request request = find_request(context);
        if (request.origin >= origin) return {};
        return {{fmt::format("here, {} still comes first", request.choice.toolkit.text), {}, {asked_for_by(request)}}};
    } catch (const Error& error) {
        return {error.problem()};
    }
}

}  // namespace cudaenv
