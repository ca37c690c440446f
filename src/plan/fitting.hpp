#pragma once

#include "solve/decide.hpp"

namespace cudaenv {

// Makes a project's lines fit for uv, and for the builds that were chosen.
class Fitter {
public:
    // `relaxed` has, by package, what takes the place of its line.
    Fitter(const Knowledge& knowledge, const Question& question, const Decision& decision,
           std::map<std::string, std::string> relaxed = {})
        : knowledge_(knowledge), question_(question), decision_(decision), relaxed_(std::move(relaxed)) {}

    // A requirement in pip's spelling, without its marker. Empty when it is to be left out.
    std::string requirement_for(const Statement& statement) const;
    // Whether an index or a page of wheels is still of use.
    bool keeps_index(const Statement& statement) const;
    // Whether the line asks for another release or build than the chosen one.
    bool disagrees(const Statement& statement) const;
    // Whether the user's word, or what their environment holds, has taken the place of the project's.
    bool is_replaced(const std::string& framework) const;
    // Whether only conda has it, and the project may miss it.
    bool is_conda_program(const Statement& statement) const;
    // Whether the step for the framework has installed it.
    bool is_chosen(const Requirement& asked) const { return chosen_for(asked.package) != nullptr; }
    // Whether it must be compiled, in a project that is taken to compile nothing.
    bool lacks_toolkit(const Requirement& asked) const;
    // Empty for a module that is not known.
    std::string package_behind(const std::string& module) const;
    // The packages that would overwrite this one.
    Strings rivals_of(const std::string& package) const;

private:
    const ChosenPackage* chosen_for(const std::string& package) const;
    bool gives_way(const Requirement& asked) const;

    const Knowledge& knowledge_;
    const Question& question_;
    const Decision& decision_;
    std::map<std::string, std::string> relaxed_;
};

// Whether it is for one release alone, and the ceiling rules that one out.
bool breaks_ceiling(const Requirement& asked, const std::string& ceiling);

}  // namespace cudaenv
