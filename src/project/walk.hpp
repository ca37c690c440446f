#pragma once

#include "project/guide.hpp"
#include "project/recipe.hpp"
#include "project/tree.hpp"

namespace cudaenv {

// The folder that a reader of a README is in. READMEs often forget to go back, so the top is tried too.
class WorkingFolder {
public:
    explicit WorkingFolder(const SourceTree& tree) : tree_(&tree), folder_(tree.folder), home_(tree.folder) {}

    // The nearest one that is in the project.
    const Path& path() const { return folder_; }
    // With those that are not there yet, such as a clone's.
    Path as_written() const;
    bool is_outside() const { return !outside_.empty(); }
    // The first of the folders that are not there, by its normal name.
    std::string outside_name() const { return is_outside() ? normal_name(outside_.front()) : ""; }

    void change_to(std::string_view name);
    void go_to_top();
    void note_made(std::string_view name);
    void note_clone(const std::string& name, bool is_of_project);
    // For a script: its own folder is tried too.
    void enter_script(const Path& script) { home_ = script.parent_path(); }
    // What `name` stands for, if `is_wanted`.
    std::optional<Path> find(std::string_view name, const std::function<bool(const Path&)>& is_wanted) const;
    std::optional<Path> find_file(std::string_view name) const;

private:
    bool is_there(const Path& folder) const;
    bool stands_for_top(const std::string& part) const;

    const SourceTree* tree_;
    Path folder_;
    Path home_;
    Path previous_;
    Strings outside_;
    Paths made_;
    Strings clones_of_project_;
    Strings other_clones_;
};

// What a command does towards setting up. None for one that is left out, such as activating or downloading.
// Not for `cd`, `git clone` and scripts. The instructions have no file and line yet.
Recipe instructions_for(const Strings& words, const WorkingFolder& folder, const SourceTree& tree);
// Whether a script loses nothing when this command, which gives no instruction, is not run.
bool is_idle_command(const Strings& bare);

// An instruction, and where it stood.
struct Offer {
    Instruction instruction;
    Setting setting;
    Setting headings;
    std::size_t section = 0;
    std::size_t block = 0;
    std::string dependency;   // the one that it clones, or in whose clone it runs
    bool is_refused = false;  // it is a way that is not taken, and so lets the next alternative in
};

// Leaves out the later alternatives and the repeats.
Recipe one_way_among(const std::vector<Offer>& offers);

// What the README says, and the pages and scripts that it leads to.
struct Walk {
    Recipe recipe;
    Paths pages;     // with the set-up scripts
    Paths programs;  // the Python files that it runs, outside side matters
};

Walk walk_readme(const SourceTree& tree, const Paths& instruction_files);

// The project's file that a command such as `python train.py` or `torchrun -m fern.train` starts.
std::optional<Path> program_started_by(const Strings& bare, const WorkingFolder& folder, const SourceTree& tree);
// By its name, as for export_onnx.py or data/prepare.py.
bool is_side_program(const SourceTree& tree, const Path& file);

}  // namespace cudaenv
