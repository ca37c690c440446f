#include "core/choice.hpp"
#include "platform/files.hpp"
#include "project/walk.hpp"

namespace cudaenv {
namespace {

constexpr std::size_t most_remembered_folders = 50;

Strings with_folders_of(Strings folders, std::string_view path) {
    for (const auto& part : split(path, '/')) {
        if (!part.empty() && folders.size() < most_remembered_folders) folders.push_back(part);
    }
    return folders;
}

}  // namespace

bool WorkingFolder::is_there(const Path& folder) const {
    return is_folder(folder) || holds(made_, folder) || tree_->absent_submodule_at(folder) != nullptr;
}

// As in $FERN_ROOT, or the folder that `git clone` made.
bool WorkingFolder::stands_for_top(const std::string& part) const {
    if (holds(other_clones_, normal_name(part))) return false;
    if (holds(clones_of_project_, normal_name(part)) || holds(tree_->own_names, normal_name(part))) return true;
    const auto is_named = [&](const std::string& name) { return contains(normal_name(part), name); };
    return is_placeholder(part) && !matches_any({"*conda*", "*data*", "*cuda*", "$home", "${home}"}, lower(part)) &&
           std::ranges::none_of(other_clones_, is_named);
}

std::optional<Path> WorkingFolder::find(std::string_view name,
                                        const std::function<bool(const Path&)>& is_wanted) const {
    const auto below = [&](const Path& from, std::string_view rest) {
        const auto place = tree_->place_of(from, rest.empty() ? "." : rest);
        return place && is_wanted(*place) ? place : std::nullopt;
    };
    if (name.empty() || is_outside()) return std::nullopt;
    for (const Path& from : {folder_, home_, tree_->folder}) {
        if (auto place = below(from, name)) return place;
    }
    constexpr int most_parts = 8;
    for (int part = 0; part < most_parts && !name.empty(); ++part, name = after(name, "/")) {
        if (!stands_for_top(std::string(before(name, "/")))) continue;
        if (auto place = below(home_, after(name, "/"))) return place;
        if (auto place = below(tree_->folder, after(name, "/"))) return place;
    }
    return std::nullopt;
}

std::optional<Path> WorkingFolder::find_file(std::string_view name) const {
    return find(name, [](const Path& path) { return is_file(path); });
}

void WorkingFolder::go_to_top() {
    folder_ = tree_->folder;
    outside_.clear();
}

Path WorkingFolder::as_written() const {
    Path whole = folder_;
    for (const auto& name : std::ranges::all_of(outside_, is_valid_name) ? outside_ : Strings()) whole /= name;
    return whole;
}

void WorkingFolder::change_to(std::string_view name) {
    if (name.starts_with("./")) name.remove_prefix(2);
    if (name == "-" || name.empty()) {
        outside_.clear();
        return std::swap(folder_, previous_ = previous_.empty() ? folder_ : previous_);
    }
    previous_ = folder_;
    for (; is_outside() && before(name, "/") == ".."; name = after(name, "/")) outside_.pop_back();
    if (name.empty()) return;
    const std::string first(before(name, "/"));
    // The project may hold a package of its own name, which the first `cd` after the clone does not mean.
    if (const auto clone = std::ranges::find(clones_of_project_, normal_name(first));
        clone != clones_of_project_.end()) {
        clones_of_project_.erase(clone);
        go_to_top();
        name = after(name, "/").empty() ? "." : after(name, "/");
    }
    const Strings outside = std::exchange(outside_, {});
    const bool is_build = matches_any({"build*", "_build", "release"}, lower(first));
    const bool is_cloned = holds(other_clones_, normal_name(first));
    const auto place =
        find(name, [&](const Path& path) { return is_there(path) && !(is_cloned && list_some(path, 1).empty()); });
    if (place && (outside.empty() || !is_build)) {
        folder_ = *place;
    } else if (const auto build = tree_->place_of(folder_, name); build && is_build && outside.empty()) {
        folder_ = *build;
    } else if (outside.empty() && (name.find_first_not_of("./") == std::string_view::npos ||
                                   (other_clones_.empty() && matches_pattern("*path*to*", lower(name))))) {
        go_to_top();
    } else {
        outside_ = with_folders_of(outside, name);
    }
}

void WorkingFolder::note_made(std::string_view name) {
    const auto place = is_outside() ? std::nullopt : tree_->place_of(folder_, name);
    if (place && made_.size() < most_remembered_folders) made_.push_back(*place);
}

void WorkingFolder::note_clone(const std::string& name, bool is_of_project) {
    Strings& clones = is_of_project ? clones_of_project_ : other_clones_;
    if (clones.size() < most_remembered_folders && !name.empty()) add_once(clones, name);
    if (is_of_project) go_to_top();
}

}  // namespace cudaenv
