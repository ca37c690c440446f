#pragma once

#include "plan/wanted.hpp"

namespace cudaenv {

// The file that is handed to a tool of its own.
struct ToolFile {
    enum class Tool { none, conda, pixi, uv, poetry, pdm, pipenv, pylock };
    Tool tool = Tool::none;
    Path path;

    // Its tool then chooses every release, and uv none.
    bool is_lock() const { return tool != Tool::none && tool != Tool::conda; }
};
// None when the user's word, their environment or their GPU needs other packages than that tool would install.
ToolFile file_for_own_tool(const Project& project, const Question& question, const Decision& decision);

// The optional groups of the project's own package that were counted in.
Strings extras_of_package(const Project& project, const Decision& decision);

// Adds what the recipe asks for, and then what the project's files add to it.
void gather_wanted(const Project& project, const Question& question, const Decision& decision, const ToolFile& own,
                   WantedList& list);

// The known packages that the main program imports, and that nothing installs. Returns a guess that says so, or none.
Strings add_imported_packages(const Project& project, const Fitter& fitter, WantedList& list);

}  // namespace cudaenv
