#include "platform/host.hpp"

#include "util/error.hpp"

namespace cudaenv {
namespace {

constexpr const char* home_variable = on_windows ? "USERPROFILE" : "HOME";

}  // namespace

const Path& Surroundings::working_folder() const {
    if (!folder) throw Error("the current folder no longer exists", {by_hand("cd to one that does")});
    return *folder;
}

std::optional<Path> Surroundings::find_home() const {
    const std::string value = variables.get(home_variable);
    return value.empty() ? std::nullopt : std::optional<Path>(value);
}

Path Surroundings::home() const {
    if (auto found = find_home()) return std::move(*found);
    throw Error(fmt::format("{} is not set, so there is no home folder", home_variable),
                {by_hand(fmt::format("set {}, or CUDAENV_ROOT for the store alone", home_variable))});
}

Path Surroundings::absolute(const Path& path) const {
    // "/a" and "a" are both relative on Windows, but only one is below the working folder.
    const Path base = path.is_absolute()          ? Path()
                      : path.has_root_directory() ? working_folder().root_name()
                                                  : working_folder();
    Path whole = (base / path).lexically_normal().make_preferred();
    while (whole.filename() == "." || whole.filename().empty()) {
        if (!whole.has_relative_path()) break;
        whole = whole.parent_path();
    }
    return whole;
}

std::string Surroundings::shorten(const Path& path) const {
    const std::string prefix = variables.get(home_variable) + "/";
    const std::string& text = path.string();
    return !on_windows && prefix.size() > 2 && text.starts_with(prefix) ? "~/" + text.substr(prefix.size()) : text;
}

Path Surroundings::data_folder() const {
    const Path chosen = variables.get(on_windows ? "LOCALAPPDATA" : "XDG_DATA_HOME");
    return chosen.is_absolute() ? chosen : below(home(), on_windows ? "AppData/Local" : ".local/share");
}

std::string host_architecture() {
#if defined(__aarch64__) || defined(_M_ARM64)
    return "aarch64";
#elif defined(__powerpc64__)
    return "ppc64le";
#else
    return "x86_64";
#endif
}

std::string host_platform() {
    return fmt::format("{}-{}", this_system.name, host_architecture());
}

void throw_if_interrupted() {
    if (was_interrupted()) throw Error("interrupted").exiting(exit_status::interrupted);
}

}  // namespace cudaenv
