#include "project/bounds.hpp"

#include "platform/files.hpp"
#include "platform/system.hpp"

namespace cudaenv {
namespace {

bool holds_home(const Path& folder, const Path& home) {
    return !folder.has_relative_path() || (!home.empty() && is_within(real_path(home), folder));
}

Path in_full(const Path& path) {
    return path.is_absolute() ? path : real_path(".") / path;
}

bool names_server(const Path& path) {
    return path.generic_string().starts_with("//");
}

// real_path() leaves a path as it is when it fails, as it does for links that add up to a very long one.
bool has_link_below(const Path& top, Path path) {
    for (; path.size() > top.size(); path = path.parent_path()) {
        if (is_link(path)) return true;
    }
    return false;
}

}  // namespace

Path top_of_project(const Path& folder, const Path& home) {
    for (Path at = real_path(folder); !holds_home(at, home); at = at.parent_path()) {
        if (is_present(at / ".git")) return at;
    }
    return real_path(folder);
}

Path top_of_named_file(const Path& file, const Path& home) {
    // Such as /dev/stdin.
    if (is_within(file, "/dev")) return real_path(file);
    const Path named = in_full(file).lexically_normal();
    const Path here = real_path(".");
    const bool is_below_here = is_within(named, here) && !holds_home(here, home);
    const Path own = top_of_project(in_full(file).parent_path(), home);
    return is_below_here && is_within(own, here) ? top_of_project(here, home) : own;
}

std::optional<Path> resolve_within(const Paths& tops, const Path& path) {
    for (const auto& top : tops) {
        // Windows would log in to the server that a path names.
        if (on_windows && names_server(path) &&
            !same_ignoring_case(path.root_name().generic_string(), top.root_name().generic_string()))
            continue;
        Path real = real_path(in_full(path)).lexically_normal();
        if (is_within(real, top) && !has_link_below(top, real)) return real;
    }
    return std::nullopt;
}

}  // namespace cudaenv
