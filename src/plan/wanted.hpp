#pragma once

#include "plan/fitting.hpp"
#include "plan/pip_options.hpp"

namespace cudaenv {

// The text of files that steps name, by their paths. A project's own files are never changed, so these stand in.
class StandIns {
public:
    explicit StandIns(Path folder) : folder_(std::move(folder)) {}
    // Its path depends on its text, so a step that names it changes with it.
    std::string add(const std::string& name, const std::string& text);
    const std::map<Path, std::string>& files() const { return files_; }

private:
    Path folder_;
    std::map<Path, std::string> files_;
};

// What one step is to install.
struct Wanted {
    Instruction instruction;  // the line that asks for it, and for a local package all else
    std::string title;
    Strings arguments;     // for `uv pip install`
    Strings requirements;  // all that those stand for
    Paths files;           // the project's, which they name
    Paths constraint_files;
    bool has_other_index = false;
    PipOptions options;

    // For a local package.
    Strings build_requirements;
    bool is_isolated = false;  // it is built apart from the environment
};

// Collects what is to be installed, in order.
class WantedList {
public:
    WantedList(const Project& project, const Fitter& fitter, StandIns& stand_ins)
        : project_(project), fitter_(fitter), stand_ins_(stand_ins) {}

    // The local packages that its files name follow it, each by itself.
    void add(const Instruction& instruction);
    // The same for lines of pip's that stand in another file.
    void add_lines(const Strings& lines, const Path& file, std::size_t line);

    std::vector<Wanted> all;
    Strings notes;

private:
    struct Copy {
        Strings lines;
        bool differs = false;
    };
    void add_statement(const Statement& statement, Wanted& wanted);
    void add_file(const Path& file, const char* option, Wanted& wanted);
    void note(const std::string& text);
    std::vector<NumberedLine> lines_to_copy(const Path& file, Copy& copy);
    void copy_file(const Path& file, Copy& copy, Wanted& wanted);
    std::string fitted_line(const std::string& text, const Statement& statement, Wanted& wanted);
    void copy_line(const NumberedLine& line, const Path& file, Copy& copy, Wanted& wanted);
    std::string take_requirement(const Statement& statement, bool is_editable, Wanted& wanted);
    void add_build_requirements(Wanted& wanted) const;
    void finish(Wanted wanted);

    const Project& project_;
    const Fitter& fitter_;
    StandIns& stand_ins_;
    Recipe lifted_;
    std::size_t copied_bytes_ = 0;
    std::size_t copied_lines_ = 0;
};

// What a folder with a setup.py or a pyproject.toml is as an instruction.
Instruction local_package_at(const Project& project, const Path& folder);

}  // namespace cudaenv
