#include "platform/process.hpp"

namespace cudaenv {

Paths find_programs(const std::string& name, const Variables& variables) {
    Paths found;
    for (const auto& folder : variables.folders("PATH")) {
        if (const auto program = program_in(folder, name, variables)) add_once(found, *program);
    }
    return found;
}

std::optional<Path> find_program(const std::string& name, const Variables& variables) {
    const Path given(name);
    if (given.has_parent_path()) return program_in(given.parent_path(), name_of(given), variables);
    for (const auto& folder : variables.folders("PATH")) {
        if (auto program = program_in(folder, name, variables)) return program;
    }
    return std::nullopt;
}

}  // namespace cudaenv
