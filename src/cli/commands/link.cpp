#include "cli/command.hpp"
#include "discover/layout.hpp"
#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "store/shims.hpp"
#include "util/embedded.hpp"

namespace cudaenv {
namespace {

Path packages_folder(const Path& given) {
    Path environment = is_file(given) ? given.parent_path() : given;
    if (same_ignoring_case(name_of(environment), "Scripts")) environment = environment.parent_path();
    const bool has_python = is_file(environment / "python.exe") || is_file(environment / "pyvenv.cfg");
    if (has_python && is_folder(environment / "Lib")) return environment / "Lib" / "site-packages";
    if (name_of(environment) == "bin") environment = environment.parent_path();
    for (const auto& packages :
         is_present(environment / "bin/python") || has_python ? site_packages_of(environment) : Paths()) {
        if (name_of(packages.parent_path()).starts_with("python3")) return packages;
    }
    throw Error(fmt::format("{} is not a Python environment of Python 3", given),
                {by_hand("give the folder that `python -c \"import sys; print(sys.prefix)\"` prints")});
}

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

void unlink_python(const Path& starter, const Path& module) {
    const bool was_linked = contains(read_file(starter).value_or(""), starter_line);
    if (was_linked) {
        if (is_link(starter)) throw not_ours(starter);
        const std::string kept = users_lines(starter);
        if (kept.empty())
            remove_tree(starter);
        else
            replace_file(starter, kept);
    }
    if (is_our_module(module)) remove_tree(module);
    for (const auto& file : find_paths(module.parent_path(), "__pycache__/_cudaenv_link.*")) remove_tree(file);
    tell(was_linked ? "That Python no longer follows cudaenv" : "That Python was not linked");
}

int link(Context& context, const Arguments& arguments) {
    const Path packages = packages_folder(context.surroundings().absolute(arguments.get("ENV")));
    const Path module = packages / "_cudaenv_link.py";
    const Path starter = packages / "cudaenv.pth";
    if (arguments.has("--undo")) {
        unlink_python(starter, module);
        return exit_status::done;
    }
    if (is_link(starter)) throw not_ours(starter);
    if ((is_link(module) || is_present(module)) && !is_our_module(module)) throw not_ours(module);
    make_folders(packages);
    replace_file(module, embedded_file(on_windows ? "shims/python_link.py" : "shims/python_link_posix.py"));
    // The shim starts sooner.
    const Path program = on_windows ? context.surroundings().program : installed_shim_program(context.surroundings());
    // Python reads a .pth file in the system's code page. A JSON string is ASCII, and a Python string too.
    replace_file(starter, fmt::format("{} _cudaenv_link.apply({}, {})\n{}", starter_line, to_json(program.string()),
                                      to_json(context.store().root.string()), users_lines(starter)));
    tell(fmt::format("That Python now applies the selection whenever it starts, through {}", starter));
    return exit_status::done;
}

}  // namespace

Command link_command() {
    return {"link",
            Group::integration,
            "make a Python follow the selection with no hook",
            "cudaenv link .venv",
            {{.name = "ENV",
              .help = "a virtual or conda environment, or its python",
              .offer = Option::Offer::folders,
              .required = true},
             {"--undo", "", "take the link out again"}},
            link};
}

}  // namespace cudaenv
