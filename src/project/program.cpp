#include <deque>

#include "platform/files.hpp"
#include "platform/host.hpp"
#include "project/imports.hpp"
#include "project/main_program.hpp"

namespace cudaenv {
namespace {

// Follows imports from file to file. Each file is read once.
class ImportGraph {
public:
    explicit ImportGraph(const SourceTree& tree) : tree_(tree) {
        for (const auto& file : tree.python_files) {
            files_.insert(file.string());
            // A folder needs no __init__.py to be imported.
            for (const Path& module : {file.parent_path(), file.parent_path() / file.stem()}) {
                Paths& roots = roots_by_name_[name_of(module)];
                if (roots.size() < most_namesakes) add_once(roots, module.parent_path());
            }
        }
    }

    // With `is_certain`, what the file always imports is listed.
    void start_at(const Path& file, bool is_certain) {
        const Path root = name_of(file).starts_with("__") ? file.parent_path().parent_path() : file.parent_path();
        reach({file, root, is_certain});
        for (; !waiting_.empty(); waiting_.pop_front()) {
            const Reached reached = waiting_.front();
            for (const auto& line : imports_in(reached.file)) follow(line, reached);
        }
    }

    Program finish() {
        std::set<std::string> anywhere = used_;
        for (const Paths* files : {&tree_.python_files, &tree_.notebooks}) {
            for (const auto& file : *files) {
                if (!tree_.is_vendored(file)) note_names(file, anywhere);
            }
        }
        return {.imports = std::move(imports_),
                .of_local_names = std::move(namesakes_),
                .used_by_main = {used_.begin(), used_.end()},
                .used_anywhere = {anywhere.begin(), anywhere.end()},
                .is_complete = tree_.is_complete && is_complete_ && !tree_.python_files.empty()};
    }

    // Code that is not there yet may be put on sys.path, and then looks like any other package.
    bool has_hidden_code = false;
    bool lists_as_optional = false;

private:
    static constexpr std::size_t most_namesakes = 4;
    static constexpr std::size_t most_files = 5'000;
    static constexpr std::size_t most_bytes = std::size_t{48} << 20;
    static constexpr std::size_t most_names = 200'000;
    static constexpr std::size_t most_listed = 1'000;

    struct Reached {
        Path file;
        Path root;  // the folder of the script that was started
        bool is_certain;
    };

    void reach(const Reached& next) {
        const auto [seen, is_new] = reached_.try_emplace(next.file.string(), next.is_certain);
        if (is_new || (next.is_certain && !std::exchange(seen->second, true))) waiting_.push_back(next);
    }

    const std::vector<ImportLine>& imports_in(const Path& file) {
        throw_if_interrupted();
        const auto [entry, is_new] = read_.try_emplace(file.string());
        if (!is_new) return entry->second;
        const bool is_past_limit = read_.size() > most_files || bytes_ > most_bytes || names_ > most_names;
        const std::string text = is_past_limit ? "" : tree_.text_in(file);
        if (is_past_limit || (text.empty() && stamp_of(file).size > 4)) is_complete_ = false;
        bytes_ += text.size();
        entry->second = file.extension() == ".ipynb" ? read_notebook_imports(text) : read_imports(text);
        for (const auto& line : entry->second) names_ += line.import.names.size() + 1;
        return entry->second;
    }

    void note_names(const Path& file, std::set<std::string>& names) {
        for (const auto& line : imports_in(file)) {
            const std::string name(before(line.import.module, "."));
            if (!name.empty() && !names.contains(name) && !module_at(tree_.folder / name)) names.insert(name);
        }
    }

    std::optional<Path> module_at(const Path& place) const {
        for (const Path& file : {place / "__init__.py", Path(place.string() + ".py")}) {
            if (files_.contains(file.string())) return file;
        }
        return std::nullopt;
    }

    // Queues each package on the way to the module, and the modules among its names. False when there is none.
    bool enter(Path place, std::string_view module, const Strings& names, Reached next) {
        bool is_found = false;
        const auto queue = [&](const Path& at) {
            next.file = module_at(at).value_or(Path());
            if (next.file.empty()) return;
            is_found = true;
            reach(next);
        };
        if (module.empty()) queue(place);
        for (; !module.empty(); module = after(module, ".")) queue(place /= std::string(before(module, ".")));
        for (const auto& name : names) queue(place / name);
        return is_found;
    }

    void follow(const ImportLine& line, const Reached& from) {
        const Import& import = line.import;
        const Reached next{{}, from.root, from.is_certain && line.is_certain};
        if (import.module.starts_with('.')) {
            Path place = from.file;
            std::string_view rest = import.module;
            for (; rest.starts_with('.'); rest.remove_prefix(1)) place = place.parent_path();
            enter(place, rest, import.names, next);
            return;
        }
        const std::string name(before(import.module, "."));
        // In a package, torch.py does not stand in for PyTorch.
        const bool starts_in_package = files_.contains((from.root / "__init__.py").string()) || !from.is_certain;
        if (!starts_in_package && enter(from.root, import.module, import.names, next)) return;
        if (enter(tree_.folder, import.module, import.names, next) ||
            enter(tree_.folder / "src", import.module, import.names, next))
            return;
        used_.insert(name);
        if (starts_in_package && enter(from.root, import.module, import.names, next)) return;
        if (const auto roots = roots_by_name_.find(name); roots != roots_by_name_.end()) {
            const bool is_certain = next.is_certain && line.follows_path_change && roots->second.size() == 1 &&
                                    !files_.contains((roots->second.front() / "__init__.py").string());
            for (const auto& root : roots->second) enter(root, import.module, import.names, {{}, root, is_certain});
        }
        if (next.is_certain && !(has_hidden_code && line.follows_path_change)) list(import, from.file);
    }

    void list(Import import, const Path& file) {
        import.file = file;
        import.is_optional = lists_as_optional;
        auto& all = tree_.local_names.contains(std::string(before(import.module, "."))) ? namesakes_ : imports_;
        if (all.size() < most_listed && listed_.insert(import.module + " " + join(import.names, ",")).second)
            all.push_back(std::move(import));
    }

    const SourceTree& tree_;
    std::set<std::string> files_;
    std::map<std::string, Paths> roots_by_name_;  // the folders that would have to be on sys.path
    std::map<std::string, std::vector<ImportLine>> read_;
    std::map<std::string, bool> reached_;  // and whether for certain
    std::deque<Reached> waiting_;
    std::vector<Import> imports_;
    std::vector<Import> namesakes_;
    std::set<std::string> listed_;
    std::set<std::string> used_;
    std::size_t bytes_ = 0;
    std::size_t names_ = 0;
    bool is_complete_ = true;
};

}  // namespace

Program read_program(const SourceTree& tree, const MainProgram& main, const Recipe& recipe) {
    ImportGraph graph(tree);
    const auto is_not_installed = [&](const SourceTree::Submodule& submodule) {
        return std::ranges::none_of(recipe,
                                    [&](const Instruction& one) { return is_within(one.target, submodule.folder); });
    };
    graph.has_hidden_code =
        std::ranges::any_of(tree.absent_submodules, is_not_installed) ||
        std::ranges::any_of(recipe, [](const Instruction& one) { return holds(one.words, "clone"); });
    for (const auto& file : main.starts) graph.start_at(file, true);
    for (const auto& file : main.others) graph.start_at(file, false);
    graph.lists_as_optional = true;
    for (const auto& file : main.others) graph.start_at(file, !is_side_program(tree, file));
    Program program = graph.finish();
    for (const auto& file : main.starts) {
        if (name_of(file) == "__init__.py" && is_valid_name(name_of(file.parent_path())))
            program.imports.push_back(
                {.module = name_of(file.parent_path()), .file = file, .line = 1, .is_optional = true});
    }
    program.is_python = main.is_python;
    return program;
}

}  // namespace cudaenv
