#include "platform/files.hpp"
#include "project/walk.hpp"

namespace cudaenv {
namespace {

using Does = Instruction::Kind;

// Turns the words of one command into instructions.
class CommandReader {
public:
    CommandReader(const Strings& words, const WorkingFolder& folder, const SourceTree& tree)
        : words_(words), bare_(bare_command(words)), folder_(folder), tree_(tree) {}

    Recipe read() const {
        static const Strings builders{"cmake", "make",     "ninja", "meson", "cargo",
                                      "bazel", "bazelisk", "nvcc",  "*/nvcc"};
        if (bare_.empty()) return {};
        const std::string& program = bare_[0];
        if (program == "pip" && holds(bare_, "install")) return for_pip(words_after("install"));
        if (program == "conda") return for_conda();
        if (program == "python" && bare_.size() > 2 && name_of(bare_[1]) == "setup.py") return for_setup_py();
        if (program == "git" && holds(bare_, "submodule") && holds(bare_, "update"))
            return {made(folder_.is_outside() ? Does::other : Does::submodules)};
        if (matches_any(builders, program)) return for_build();
        if (installs_for_system(words_)) return {made(Does::other)};
        const bool runs_builder =
            program == "python" && bare_.size() > 1 &&
            matches_any({"setup*.py", "build*.py", "install*.py", "compile*.py"}, name_of(bare_[1]));
        const bool patches = program == "patch" || (program == "git" && holds(bare_, "apply"));
        if ((runs_builder && !is_side_program(tree_, folder_.path() / bare_[1])) || patches) return {made(Does::other)};
        return {};
    }

private:
    Instruction made(Does kind) const {
        return {.kind = kind, .words = words_, .folder = kind == Does::other ? folder_.as_written() : folder_.path()};
    }
    Strings words_after(const std::string& verb) const { return {std::ranges::find(bare_, verb) + 1, bare_.end()}; }

    std::string value_of(const Strings& options) const {
        for (std::size_t at = 0; at < bare_.size(); ++at) {
            if (holds(options, bare_[at]) && at + 1 < bare_.size()) return bare_[at + 1];
            if (holds(options, before(bare_[at], "="))) return std::string(after(bare_[at], "="));
        }
        return "";
    }

    std::optional<Path> package_at(std::string_view name) const {
        return folder_.find(name, [&](const Path& path) { return tree_.is_package(path); });
    }

    // Makes its address start at the project's folder. False when there is no such file.
    bool place_include(Statement& statement) const {
        const auto file = folder_.find(statement.requirement.address, [&](const Path& path) {
            return is_file(path) || tree_.absent_submodule_at(path) != nullptr;
        });
        if (file) statement.requirement.address = tree_.name_for(*file);
        return file.has_value();
    }

    // The published package would hide the code in this folder.
    bool is_project_itself(const Requirement& asked) const {
        if (tree_.package_names.empty()) return false;
        if (asked.address.empty()) return holds(tree_.package_names, asked.package);
        return matches_any({"dist/*", "./dist/*"}, asked.address) ||
               (contains(asked.address, "://") && holds(tree_.own_names, repository_name(asked.address)));
    }

    bool is_editable(const std::string& text) const {
        const auto word = std::ranges::find(bare_, text);
        return word == bare_.end() || matches_any({"-e", "--editable", "-ve", "-Ue"}, *(word - 1));
    }

    std::optional<Instruction> local_package_for(const Requirement& asked) const {
        const std::string name(trim(before(asked.address.empty() ? asked.text : asked.address, "[")));
        // To pip a bare word is a package of the index, even where a folder has its name.
        const bool is_path = !asked.address.empty() || (is_editable(asked.text) && asked.range.clauses.empty());
        const bool is_own_part = contains(name, "subdirectory=") && holds(tree_.own_names, repository_name(name));
        const auto target = is_own_part ? package_at(before(after(name, "subdirectory="), "&"))
                            : is_path   ? package_at(name)
                                        : std::nullopt;
        if (!target) return std::nullopt;
        Instruction local = made(Does::local_package);
        local.target = *target;
        local.is_editable = is_editable(asked.text);
        for (const auto& extra : split(before(after(asked.text, "["), "]"), ',')) {
            if (!trim(extra).empty()) local.extras.push_back(normal_name(extra));
        }
        return local;
    }

    bool can_be_carried_out(Statement& statement) const {
        const Requirement& asked = statement.requirement;
        if (statement.kind == Statement::Kind::unreadable) return asked.text.starts_with('-');
        if (is_placeholder(asked.text)) return false;
        if (statement.kind >= Statement::Kind::include) return place_include(statement);
        if (statement.kind != Statement::Kind::requirement || asked.address.empty()) return true;
        if (contains(asked.address, "://") || asked.address.starts_with("git+")) return true;
        return asked.address.ends_with(".whl") && place_include(statement);
    }

    Recipe for_pip(const Strings& arguments) const {
        Instruction packages = made(Does::packages);
        Recipe recipe;
        bool installs = false;
        for (auto& statement : read_pip_arguments(arguments, 0)) {
            const Requirement& asked = statement.requirement;
            const bool is_package = statement.kind == Statement::Kind::requirement;
            if (is_package && (asked.package == "pip" || asked.package == "uv")) continue;
            if (const auto local = is_package ? local_package_for(asked) : std::nullopt) {
                recipe.push_back(*local);
            } else if (!is_package || !is_project_itself(asked)) {
                if (!can_be_carried_out(statement)) return {made(Does::other)};
                installs = installs || is_package || statement.kind == Statement::Kind::include;
                if (statement.kind != Statement::Kind::unreadable) packages.statements.push_back(statement);
            }
        }
        if (installs) recipe.insert(recipe.begin(), packages);
        return recipe;
    }

    Recipe for_conda() const {
        const std::string verb = holds(bare_, "create") ? "create" : holds(bare_, "install") ? "install" : "update";
        if (!holds(bare_, verb)) return {};
        const std::string named = value_of({"-f", "--file"});
        if (holds(bare_, "env") || matches_pattern("*.y*ml", named)) {
            Instruction from_file = made(Does::conda_file);
            from_file.target = folder_.find_file(named.empty() ? "environment.yml" : named).value_or(Path());
            if (from_file.target.empty() && named.empty()) return {};
            return {from_file.target.empty() ? made(Does::other) : from_file};
        }
        Instruction packages = made(Does::packages);
        for (auto& statement : verb == "update" ? Statements() : read_conda_arguments(words_after(verb), 0)) {
            statement.from_conda = true;
            if (is_project_itself(statement.requirement) || statement.requirement.package == "pip") continue;
            if (!can_be_carried_out(statement)) return {made(Does::other)};
            packages.statements.push_back(statement);
        }
        return packages.statements.empty() ? Recipe() : Recipe{packages};
    }

    Recipe for_setup_py() const {
        const auto does = [&](const char* verb) { return holds(bare_, verb); };
        if (!does("install") && !does("develop") && !does("build") && !does("build_ext") && !does("bdist_wheel"))
            return {};
        const auto script = folder_.find(
            bare_[1], [&](const Path& path) { return is_file(path) || tree_.absent_submodule_at(path) != nullptr; });
        // An installer cannot pass on a flag that the script has made up, as in --no_cuda_ext.
        const bool has_own_flag = std::ranges::any_of(bare_, [](const std::string& word) {
            return matches_any({"--*cuda*", "--*_ext", "--cpu*"}, word) && !contains(word, "=");
        });
        if (!script || has_own_flag) return {made(Does::other)};
        Instruction local = made(Does::local_package);
        local.target = script->parent_path();
        local.is_editable = does("develop") || does("--inplace") || does("-i");
        return {local};
    }

    Recipe for_build() const {
        static const Strings not_building{"clean", "test*",     "*test",   "check",    "lint", "format",
                                          "style", "doc",       "docs",    "html",     "help", "run",
                                          "-V",    "--version", "docker*", "download*"};
        const std::string& program = bare_[0];
        const auto is_not_building = [](const std::string& word) { return matches_any(not_building, word); };
        if (bare_.size() > 1 && (is_not_building(bare_[1]) || (program == "make" && is_not_building(bare_.back()))))
            return {};
        if ((program == "cargo" || program.starts_with("bazel")) && !holds(bare_, "build") && !holds(bare_, "--path"))
            return {};
        if (bare_.size() == 1 && program != "make" && program != "ninja") return {};
        Instruction build = made(Does::build);
        // The number of jobs is the one variable that a build can do without.
        for (auto word = build.words.begin(); word != build.words.end(); ++word) {
            const bool is_apart = (*word == "-j" || *word == "--parallel") && word + 1 != build.words.end();
            if ((!word->starts_with("-j") && !is_apart) || !is_placeholder(*(is_apart ? word + 1 : word))) continue;
            build.words.erase(word, word + (is_apart ? 2 : 1));
            break;
        }
        const bool is_known = !folder_.is_outside() && std::ranges::none_of(build.words, is_placeholder);
        return {is_known ? build : made(Does::other)};
    }

    const Strings& words_;
    Strings bare_;
    const WorkingFolder& folder_;
    const SourceTree& tree_;
};

}  // namespace

Recipe instructions_for(const Strings& words, const WorkingFolder& folder, const SourceTree& tree) {
    Recipe recipe = CommandReader(words, folder, tree).read();
    // What an example needs is not the project's. Some keep their only requirements among their documents, though.
    const auto is_for_example = [&](const Statement& statement) {
        const std::string& name = statement.requirement.address;
        return statement.kind == Statement::Kind::include && !name.starts_with("doc") &&
               tree.is_example_or_test(below(tree.folder, name));
    };
    for (auto& one : recipe) {
        one.is_optional = (one.kind == Does::local_package && tree.is_example_or_test(one.target / "setup.py")) ||
                          (!one.statements.empty() && std::ranges::all_of(one.statements, is_for_example));
    }
    return recipe;
}

bool is_idle_command(const Strings& bare) {
    static const Strings idle = split(
        "cd pushd popd echo printf set export unset source . conda pip venv virtualenv uv eval rm mkdir exit true "
        "sleep pwd ls which "
        "wget curl gdown unzip tar",
        ' ');
    return bare.empty() || holds(idle, bare[0]) || (holds(bare, "setup.py") && holds(bare, "clean"));
}

}  // namespace cudaenv
