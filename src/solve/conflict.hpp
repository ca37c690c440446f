#pragma once

#include "solve/resolution.hpp"

namespace cudaenv {

// A line that could not be met, and the few rules that keep it from that.
struct Conflict {
    const Constraint* line = nullptr;
    std::vector<const Constraint*> rivals;  // the other lines among them, strongest first
    RuleList rules;
    bool is_with_machine = false;

    Conflict(Resolution& resolution, std::size_t unmet);

    // No release or build that cudaenv knows is what the line asks for.
    bool is_unknown() const;
    // The line that was meant to have the last word, if there is one: a pin, or one on the same package that is
    // installed apart. In a folder, each file may be a way of its own to install the project.
    const Constraint* overruled_by(bool is_folder) const;
    Error error(const Knowledge& knowledge, const Project& project, const Resolution& resolution) const;
};

}  // namespace cudaenv
