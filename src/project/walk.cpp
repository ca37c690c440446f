#include "project/walk.hpp"

#include "platform/files.hpp"
#include "platform/host.hpp"

namespace cudaenv {
namespace {

bool is_setup_script(std::string_view name) {
    static const Strings setup{"*install*", "*setup*", "*set_up*", "*build*",  "*make*",     "*compile*",
                               "*env*",     "init*",   "*deps*",   "*depend*", "*requirem*", "configure"};
    static const Strings others{"*data*", "*download*", "*docker*", "*test*", "*uninstall*", "*conda3*", "*forge*"};
    const std::string file = lower(name.substr(name.rfind('/') + 1));
    return matches_any(setup, file) && !matches_any(others, file) && !contains(lower(name), "docker");
}

bool leads_to_install_page(const Passage& link) {
    static const Strings pages{"*.md", "*.rst", "*/install", "install", "*install.txt"};
    static const Strings names{"*install*", "*setup*", "*set up*", "*get*started*", "build*", "*compil*", "*安装*"};
    const std::string address = lower(before(link.link, "#"));
    const std::string name = address.substr(address.rfind('/') + 1);
    const Setting named = setting_of_heading(address.substr(address.size() - name.size()));
    if (link.setting.is_aside || named.is_aside || named.is_optional || !matches_any(pages, address)) return false;
    return matches_any(names, name) || matches_any(names, link.sentence);
}

// Whether it sets up more than a few named packages.
bool is_whole_way(const Recipe& recipe) {
    return std::ranges::any_of(recipe, [](const Instruction& one) {
        const bool includes = std::ranges::count(one.statements, Statement::Kind::include, &Statement::kind) > 0;
        return !one.is_optional && (includes || !one.target.empty() || one.kind == Instruction::Kind::build);
    });
}

// Goes through a README as a reader would, and notes what each command would do.
class Walker {
public:
    Walker(const SourceTree& tree, bool takes_pages) : tree_(tree), folder_(tree), takes_pages_(takes_pages) {}

    void read_page(const Path& page, int depth) {
        if (holds(walk_.pages, page) || walk_.pages.size() >= most_pages) return;
        walk_.pages.push_back(page);
        const std::size_t first_number = numbers_ += numbers_in_page;
        const Guide guide = parsed(page, read_guide);
        if (depth == 0) title_ = guide.title;
        const std::size_t earlier = offers_.size();
        for (Passage passage : guide.passages) {
            passage.section += first_number;
            passage.block += first_number;
            if (depth > 0) passage.headings.is_setup = true;
            if (!passage.link.empty()) follow_link(page, passage, depth);
            if (!passage.words.empty() && can_afford(passage)) follow_command(page, passage);
        }
        if (depth == 0) return;
        if (!takes_pages_) offers_.resize(earlier);
        if (is_whole_way(one_way_among({offers_.begin() + static_cast<std::ptrdiff_t>(earlier), offers_.end()})))
            takes_pages_ = false;
    }

    Walk finish() {
        walk_.recipe = one_way_among(offers_);
        return walk_;
    }

private:
    static constexpr std::size_t most_pages = 12;
    static constexpr std::size_t most_scripts = 20;
    static constexpr std::size_t most_words = 20'000;
    static constexpr std::size_t most_offers = 300;
    static constexpr std::size_t numbers_in_page = 1'000'000;

    bool can_afford(const Passage& passage) { return (words_ += passage.words.size()) < most_words; }

    // The file is named as unread where its statements are read.
    Guide parsed(const Path& file, Guide (*read)(std::string_view)) const try {
        return read(tree_.text_in(file));
    } catch (const PastLimit&) {
        return {};
    }

    void follow_link(const Path& page, const Passage& link, int depth) {
        constexpr int deepest = 2;
        if (depth == deepest || !leads_to_install_page(link)) return;
        std::string_view name = before(link.link, "#");
        Path from = page.parent_path();
        if (contains(name, "/blob/") && holds(tree_.own_names, repository_name(before(name, "/blob/")))) {
            name = after(after(name, "/blob/"), "/");
            from = tree_.folder;
        } else if (name.starts_with('/')) {
            name.remove_prefix(1);
            from = tree_.folder;
        }
        const auto linked = tree_.place_of(from, replace_all(name, "%20", " "));
        if (linked && is_file(*linked) && !tree_.is_vendored(*linked)) read_page(*linked, depth + 1);
    }

    void follow_command(const Path& page, const Passage& passage) {
        throw_if_interrupted();
        const bool has_left = passage.block != block_ && (has_worked_there_ || passage.setting.is_alternative);
        if (passage.section != section_ || has_left) {
            folder_.go_to_top();
            has_worked_there_ = false;
        }
        section_ = passage.section;
        block_ = passage.block;
        dependency_.clear();
        const Recipe found = run(page, passage, 0);
        if (!found.empty() && dependency_.empty())
            has_worked_there_ = std::ranges::any_of(found, [](const Instruction& one) {
                return one.kind != Instruction::Kind::packages && !holds(one.words, "cmake") &&
                       !holds(one.words, "meson");
            });
        const Strings bare = bare_command(passage.words);
        const bool is_way = !bare.empty() && (bare[0] == "docker" || bare[0] == "uv" || holds(bare, "install"));
        Offer offer{{},
                    passage.setting,
                    passage.headings,
                    passage.section,
                    passage.block,
                    dependency_.empty() ? folder_.outside_name() : dependency_,
                    found.empty()};
        if (found.empty() && is_way && offers_.size() < most_offers) offers_.push_back(offer);
        for (const auto& instruction : found) {
            offer.instruction = instruction;
            offer.setting.is_optional = is_optional(instruction, passage);
            if (offers_.size() < most_offers) offers_.push_back(offer);
        }
    }

    bool is_optional(const Instruction& one, const Passage& passage) const {
        // A wish beside it is about how to install the project, and not whether.
        if (one.target == tree_.folder && one.extras.empty() && !passage.headings.is_optional) return false;
        // Once the README has set up and run the program, more packages are for more features.
        const bool is_late = section_of_first_run_ != 0 && section_of_first_run_ != passage.section;
        return passage.setting.is_optional ||
               (is_late && one.kind == Instruction::Kind::packages && !is_whole_way({one}));
    }

    Recipe run(const Path& file, const Passage& passage, int depth) {
        const Strings bare = bare_command(passage.words);
        if (bare.empty() || moves(bare)) return {};
        Recipe found;
        if (bare.size() > 2 && bare[0] == "git" && bare[1] == "clone") {
            found = for_clone(bare, passage);
        } else if (const std::string script = shell_script_in(bare); !script.empty()) {
            found = for_script(script, passage, depth);
            // As in ./launch.sh 8 configs/base.sh.
            if (bare.back() != script && bare.back().ends_with(".sh") && !is_setup_script(bare.back()))
                for_script(bare.back(), passage, depth);
        } else {
            found = instructions_for(passage.words, folder_, tree_);
            note_program(bare, passage.setting);
        }
        for (auto& instruction : found) {
            if (!instruction.file.empty()) continue;
            instruction.file = file;
            instruction.line = passage.line;
            for (auto& statement : instruction.statements) {
                statement.file = file;
                statement.line = passage.line;
            }
        }
        return found;
    }

    bool moves(const Strings& bare) {
        if (bare[0] == "mkdir") folder_.note_made(bare.back());
        if (bare[0] != "cd" && bare[0] != "pushd" && bare[0] != "popd") return false;
        folder_.change_to(bare.size() > 1 ? bare[1] : "-");
        has_worked_there_ = false;
        return true;
    }

    void note_program(const Strings& bare, const Setting& setting) {
        if (setting.is_aside || setting.is_optional) return;
        const auto program = program_started_by(bare, folder_, tree_);
        if (!program || is_side_program(tree_, *program)) return;
        add_once(walk_.programs, *program);
        if (section_of_first_run_ == 0 && !std::ranges::all_of(offers_, &Offer::is_refused))
            section_of_first_run_ = section_;
    }

    bool is_clone_of_project(const std::string& address, const Passage& passage) const {
        const std::string name = repository_name(address);
        if (holds(tree_.own_names, name) || (is_placeholder(address) && !contains(address, "****"))) return true;
        if (has_cloned_) return false;
        // The folder may have been given another name.
        if (contains(normal_name(replace_all(title_, " ", "-")), name)) return true;
        if (matches_any({"*this repo*", "*our repo*", "*this project*", "*our code*"}, passage.sentence)) return true;
        return std::ranges::all_of(offers_, &Offer::is_refused) && !contains(normal_name(passage.sentence), name);
    }

    Recipe for_clone(const Strings& bare, const Passage& passage) {
        const auto address = std::find_if(bare.begin() + 2, bare.end(), [](const std::string& word) {
            return contains(word, ":") || word.ends_with(".git") || is_placeholder(word);
        });
        if (address == bare.end()) return {};
        const bool names_folder = address + 1 != bare.end() && !(address + 1)->starts_with('-');
        const bool is_own = is_clone_of_project(*address, passage);
        has_cloned_ = true;
        folder_.note_clone(repository_name(names_folder ? *(address + 1) : *address), is_own);
        if (is_own) {
            if (!matches_pattern("*--recurs*", join(bare, " ")) || tree_.absent_submodules.empty()) return {};
            return {{.kind = Instruction::Kind::submodules,
                     .words = split("git submodule update --init --recursive", ' '),
                     .folder = tree_.folder}};
        }
        // Those hold weights and data.
        if (matches_any({"*huggingface.co*", "*modelscope*"}, *address)) return {};
        dependency_ = repository_name(*address);
        return {{.words = passage.words, .folder = folder_.path()}};
    }

    Recipe for_script(const std::string& name, const Passage& call, int depth) {
        constexpr int deepest = 3;
        const auto script = folder_.find_file(name);
        const bool sets_up =
            is_setup_script(name) || (depth == 0 && call.setting.is_setup && script && installs(*script));
        Instruction whole{.words = call.words, .folder = folder_.path()};
        if (!script || depth == deepest || ++scripts_ > most_scripts) return sets_up ? Recipe{whole} : Recipe();
        if (!sets_up && is_side_program(tree_, *script)) return {};
        if (tree_.place_of(folder_.path(), name) != script) whole.folder = tree_.folder;
        if (sets_up && !call.setting.is_aside) add_once(walk_.pages, *script);
        const ScriptContent content = content_of(*script, call.setting.with({.is_aside = sets_up}), depth);
        if (!sets_up) return {};
        if (!content.builds && content.is_known) return content.recipe;
        if (content.builds && std::ranges::none_of(call.words, is_placeholder)) whole.kind = Instruction::Kind::build;
        return {whole};
    }

    // By its text, whatever it is called.
    bool installs(const Path& script) const {
        return matches_any({"*pip install*", "*setup.py*", "*git apply*", "*patch -p*"}, tree_.text_in(script));
    }

    struct ScriptContent {
        Recipe recipe;
        bool is_known = true;  // the recipe does all that the script does
        bool builds = false;
    };

    ScriptContent content_of(const Path& script, const Setting& setting, int depth) {
        const WorkingFolder outer = folder_;
        folder_.enter_script(script);
        ScriptContent content;
        for (Passage passage : parsed(script, read_shell_script).passages) {
            if (!can_afford(passage) || content.recipe.size() > most_offers) {
                content.is_known = false;
                break;
            }
            passage.setting = setting;
            const Recipe found = run(script, passage, depth + 1);
            const Strings bare = bare_command(passage.words);
            if (runs_build_tool(bare) || has_kind(found, Instruction::Kind::build)) content.builds = true;
            if (found.empty() ? !is_idle_command(bare) : has_kind(found, Instruction::Kind::other))
                content.is_known = false;
            append(content.recipe, found);
        }
        folder_ = outer;
        dependency_.clear();
        return content;
    }

    static bool runs_build_tool(const Strings& bare) {
        static const Strings tools{"*nvcc", "*nvcc}", "make", "cmake", "ninja", "meson", "bazel", "cargo"};
        return !bare.empty() && matches_any(tools, lower(bare[0])) && !holds(bare, "--version") && !holds(bare, "-V");
    }

    static bool has_kind(const Recipe& recipe, Instruction::Kind kind) {
        return std::ranges::count(recipe, kind, &Instruction::kind) > 0;
    }

    const SourceTree& tree_;
    WorkingFolder folder_;
    bool takes_pages_;  // their commands. They are listed in any case
    Walk walk_;
    std::vector<Offer> offers_;
    std::string title_;
    std::string dependency_;  // that the command at hand clones
    std::size_t numbers_ = 0;
    std::size_t section_ = 0;
    std::size_t section_of_first_run_ = 0;
    std::size_t block_ = 0;
    std::size_t words_ = 0;
    std::size_t scripts_ = 0;
    bool has_cloned_ = false;
    bool has_worked_there_ = false;
};

}  // namespace

Walk walk_readme(const SourceTree& tree, const Paths& instruction_files) {
    const auto is_readme = [&](const Path& file) {
        return file.parent_path() == tree.folder && lower(name_of(file)).starts_with("readme");
    };
    const auto readme = std::ranges::find_if(instruction_files, is_readme);
    const auto walk = [&](bool takes_pages) {
        Walker walker(tree, takes_pages);
        if (readme != instruction_files.end()) walker.read_page(*readme, 0);
        for (const auto& file : instruction_files) {
            if (takes_pages && matches_any({"install*.md", "get*started.md"}, lower(name_of(file))))
                walker.read_page(file, 1);
        }
        return walker.finish();
    };
    // Beside a README that says it all, an install page gives other ways.
    Walk alone = walk(false);
    return is_whole_way(alone.recipe) ? alone : walk(true);
}

}  // namespace cudaenv
