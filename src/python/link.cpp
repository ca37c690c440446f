#include "python/link.hpp"

#include "platform/files.hpp"
#include "util/embedded.hpp"
#include "util/error.hpp"

namespace cudaenv {
namespace {

constexpr const char* starter_name = "cudaenv.pth";
constexpr const char* module_name = "_cudaenv_link.py";
constexpr std::string_view starter_line = "import _cudaenv_link;";

// The lines that the user has added to the .pth file.
std::string users_lines(const Path& starter) {
    std::string kept;
    for (const auto& line : split_lines(read_file(starter).value_or(""))) {
        if (!line.starts_with(starter_line) && !trim(line).empty()) kept += line + "\n";
    }
    return kept;
}

bool is_our_module(const Path& module) {
    return !is_link(module) && read_file(module).value_or("").starts_with(R"("""Applies cudaenv's selection)");
}

Error not_ours(const Path& file) {
    return Error(fmt::format("{} is {}", file, is_link(file) ? "a link to another file" : "not cudaenv's file"),
                 {by_hand("move it out of that folder, and run this command again")}, {"nothing has been changed"});
}

}  // namespace

Path link_environment(const Environment& environment, const Path& program, const Path& store) {
    const Path& packages = environment.site_packages.front();
    if (name_of(packages.parent_path()).starts_with("python2"))
        throw Error(fmt::format("{} is not a Python environment of Python 3", environment.prefix),
                    {by_hand("start that Python with `cudaenv exec`")});
    const Path module = packages / module_name;
    Path starter = packages / starter_name;
    if (is_link(starter)) throw not_ours(starter);
    if (is_present(module) && !is_our_module(module)) throw not_ours(module);
    make_folders(packages);
    replace_file(module, embedded_file(on_windows ? "shims/python_link.py" : "shims/python_link_posix.py"));
    // Python reads a .pth file in the system's code page. A JSON string is ASCII, and a Python string too.
    replace_file(starter, fmt::format("{} _cudaenv_link.apply({}, {})\n{}", starter_line, to_json(program.string()),
                                      to_json(store.string()), users_lines(starter)));
    return starter;
}

bool unlink_environment(const Environment& environment) {
    const Path& packages = environment.site_packages.front();
    const Path starter = packages / starter_name;
    const bool was_linked = is_linked(environment);
    if (was_linked) {
        if (is_link(starter)) throw not_ours(starter);
        const std::string kept = users_lines(starter);
        kept.empty() ? remove_tree(starter) : replace_file(starter, kept);
    }
    if (is_our_module(packages / module_name)) remove_tree(packages / module_name);
    for (const auto& file : find_paths(packages, "__pycache__/_cudaenv_link.*")) remove_tree(file);
    return was_linked;
}

bool is_linked_to(const Environment& environment, const Path& store) {
    return is_linked(environment) &&
           file_contains(environment.site_packages.front() / starter_name, to_json(store.string()) + ")");
}

bool is_linked(const Environment& environment) {
    const Paths& folders = environment.site_packages;
    return !folders.empty() && contains(read_file(folders.front() / starter_name).value_or(""), starter_line);
}

}  // namespace cudaenv
