#include "project/own_install.hpp"
#include "core/choice.hpp"

namespace cudaenv {
namespace {

OwnInstall own_install_for(const ProjectFile& file, const std::string& relative, const Strings& extras, bool compiles) {
    static const ByName<std::string> managers{{"uv.lock", "uv sync"},        {"poetry.lock", "poetry install"},
                                              {"pdm.lock", "pdm install"},   {"pixi.lock", "pixi install"},
                                              {"pixi.toml", "pixi install"}, {"Pipfile.lock", "pipenv install"},
                                              {"Pipfile", "pipenv install"}};
    if (managers.contains(relative)) {
        std::string command = managers.get(relative);
        for (const auto& extra : extras)
            command += relative == "uv.lock"       ? " --extra " + extra
                       : relative == "poetry.lock" ? " --extras " + extra
                                                   : "";
        return {command, true};
    }
    if (file.reader == read_conda_environment) return {"conda env create -f " + as_typed(relative), true};
    // An extension must be built against the framework that is installed, and not against a fresh one.
    const std::string pip = compiles ? "pip install --no-build-isolation" : "pip install";
    if (file.reader == read_pip_file && file.kind == FileKind::requirements) return {pip + " -r " + as_typed(relative)};
    if (file.kind != FileKind::package || contains(relative, "/")) return {};
    return {pip + (extras.empty() ? " ." : fmt::format(" \".[{}]\"", join(extras, ",")))};
}

}  // namespace

OwnInstall own_install_of(const Project& project, const Strings& cited, const Strings& groups, bool compiles) {
    Strings extras;
    for (const auto& file : project.files) {
        for (const auto& statement : file.statements) {
            if (file.kind == FileKind::package && holds(groups, statement.group) && is_valid_name(statement.group))
                add_once(extras, statement.group);
        }
    }
    for (const bool must_be_cited : {true, false}) {
        for (const auto& file : project.files) {
            const std::string relative = project.name_of_file(file.path);
            if (file.statements.empty() || (must_be_cited ? !holds(cited, relative) : !file.group.empty())) continue;
            if (OwnInstall own_install = own_install_for(file, relative, extras, compiles);
                !own_install.command.empty())
                return own_install;
        }
    }
    return {};
}

}  // namespace cudaenv
