#include "project/tree.hpp"

#include <deque>

#include "platform/files.hpp"
#include "platform/host.hpp"
#include "project/search.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

bool lies_under(const std::string& name, const Strings& folders) {
    Strings parts = split(lower(name), '/');
    parts.pop_back();
    return std::ranges::any_of(parts, [&](const std::string& part) { return matches_any(folders, part); });
}

void note_source(SourceTree& tree, const Path& folder, const std::string& name) {
    constexpr std::size_t most_cuda_files = 2'000;
    static const Strings modules{"py", "pyx", "so", "pyd"};
    static const Strings c_sources{"c", "cc", "cpp", "cxx", "cu"};
    const std::string ending = name.substr(name.rfind('.') + 1);
    if (holds(modules, ending)) tree.local_names.emplace(before(name, "."));
    if (holds(c_sources, ending)) tree.has_c_sources = true;
    if (ending == "py") tree.python_files.push_back(folder / name);
    if (ending == "ipynb") tree.notebooks.push_back(folder / name);
    if (ending == "cu" && tree.cuda_files.size() < most_cuda_files) tree.cuda_files.push_back(folder / name);
}

// True for a folder that may hold sources.
bool note_entry(SourceTree& tree, const Path& folder, const FolderEntry& entry) {
    static const Strings generated{"build", "dist", "node_modules", "site-packages", "__pycache__", "*.egg-info"};
    if (entry.name.starts_with('.')) return false;
    if (!entry.is_folder) note_source(tree, folder, entry.name);
    // Also a link to a folder, which is not followed, but which Python can import.
    if (!contains(entry.name, ".")) tree.local_names.insert(entry.name);
    return entry.is_folder && !matches_any(generated, entry.name);
}

void walk_sources(SourceTree& tree) {
    constexpr std::size_t most_names = 50'000;
    constexpr std::size_t most_at_top = 10'000;
    constexpr std::size_t most_below = 1'000;
    constexpr int deepest = 10;

    std::size_t seen = 0;
    std::deque<std::pair<Path, int>> waiting{{tree.folder, 0}};
    for (; !waiting.empty() && seen < most_names; waiting.pop_front()) {
        throw_if_interrupted();
        const auto [folder, depth] = waiting.front();
        if (depth > 0 && (is_present(folder / "pyvenv.cfg") || is_present(folder / "conda-meta"))) continue;
        const std::size_t most = depth == 0 ? most_at_top : most_below;
        const auto entries = list_some(folder, most);
        seen += entries.size() + 1;
        const std::size_t python_files = tree.python_files.size();
        const bool goes_deeper = depth < deepest && entries.size() < most;
        for (const auto& entry : entries) {
            if (note_entry(tree, folder, entry) && goes_deeper) waiting.emplace_back(folder / entry.name, depth + 1);
        }
        if (!goes_deeper && (depth == 0 || tree.python_files.size() > python_files)) tree.is_complete = false;
    }
    if (!waiting.empty()) tree.is_complete = false;
}

// Calls `visit` with each key and value of one of Git's files, and with an empty key where a section starts.
void each_git_setting(const std::string& text, const std::function<void(std::string_view, std::string)>& visit) {
    constexpr std::size_t most_read = std::size_t{64} << 10;
    for (const auto& line : split_lines(text.substr(0, most_read))) {
        if (trim(line).starts_with('[')) visit("", "");
        if (contains(line, "=")) visit(trim(before(line, "=")), replace_all(trim(after(line, "=")), "\"", ""));
    }
}

void find_absent_submodules(SourceTree& tree) {
    constexpr std::size_t most_submodules = 100;
    std::vector<SourceTree::Submodule> named{{}};
    each_git_setting(tree.text_in(tree.top / ".gitmodules"), [&](std::string_view key, const std::string& value) {
        if (key.empty()) named.emplace_back();
        if (key == "path") named.back().folder = tree.place_of(tree.top, value).value_or(Path());
        if (key == "url") named.back().address = value;
    });
    for (const auto& submodule : named) {
        const Path& folder = submodule.folder;
        if (folder.empty() || is_file(folder) || (is_folder(folder) && !list_some(folder, 1).empty())) continue;
        if (tree.absent_submodules.size() < most_submodules) tree.absent_submodules.push_back(submodule);
    }
}

void find_own_names(SourceTree& tree) {
    if (tree.is_package(tree.folder)) {
        const std::string toml = "\n" + tree.text_in(tree.folder / "pyproject.toml");
        const std::string script = tree.text_in(tree.folder / "setup.py");
        const std::string settings = tree.text_in(tree.folder / "setup.cfg");
        // An author's name may come first, but not at the start of a line.
        const auto from_name = [](std::string_view table) {
            return table.substr(std::min(table.find("\nname"), table.size()));
        };
        for (const auto text : {from_name(after(toml, "\n[project]")), from_name(after(toml, "\n[tool.poetry]")),
                                after(script, "setup("), after(settings, "[metadata]"), std::string_view(script)}) {
            if (const Strings names = names_given_in(text); !names.empty()) add_once(tree.package_names, names.front());
        }
        if (tree.package_names.empty()) tree.package_names.push_back(normal_name(name_of(tree.folder)));
    }
    tree.own_names = tree.package_names;
    const std::string folder = normal_name(name_of(tree.folder));
    // GitHub's archives end in the name of their branch.
    append(tree.own_names, {folder, std::string(before(before(folder, "-main"), "-master"))});
    bool is_first = true;
    each_git_setting(tree.text_in(tree.folder / ".git" / "config"), [&](std::string_view key, const std::string& url) {
        if (key == "url" && std::exchange(is_first, false)) tree.own_names.push_back(repository_name(url));
    });
}

}  // namespace

std::string SourceTree::text_in(const Path& file) const try {
    constexpr std::size_t largest = std::size_t{4} << 20;
    throw_if_interrupted();
    const auto real = is_file(file) ? resolve_within({top}, file) : std::nullopt;
    return real ? decode_text(read_file(*real, largest).value_or("")) : "";
} catch (const Error&) {
    throw_if_interrupted();
    return "";
}

std::optional<Path> SourceTree::place_of(const Path& from, std::string_view name) const {
    constexpr std::size_t longest_path = 500;
    const std::string plain = replace_all(name, "\\", "/");
    if (plain.empty() || plain.size() > longest_path || plain.starts_with('/') || plain.starts_with('~') ||
        contains(plain, ":"))
        return std::nullopt;
    Path path = from;
    for (const auto& part : split(plain, '/')) {
        if (part == "..") path = path.parent_path();
        if (part != ".." && part != "." && !part.empty()) path /= part;
    }
    return is_within(path, folder) ? resolve_within({folder}, path) : std::nullopt;
}

std::string SourceTree::name_for(const Path& path) const {
    return path.lexically_relative(folder).generic_string();
}

const SourceTree::Submodule* SourceTree::absent_submodule_at(const Path& path) const {
    const auto found =
        std::ranges::find_if(absent_submodules, [&](const Submodule& one) { return is_within(path, one.folder); });
    return found == absent_submodules.end() ? nullptr : &*found;
}

bool SourceTree::is_package(const Path& place) const {
    if (is_file(place / "setup.py") || absent_submodule_at(place) != nullptr) return true;
    const auto [known, is_new] = known_packages.try_emplace(place);
    // Many hold only the settings of a linter.
    if (is_new)
        known->second =
            matches_any({"*[project]*", "*[tool.poetry]*", "*[build-system]*"}, text_in(place / "pyproject.toml"));
    return known->second;
}

bool SourceTree::is_vendored(const Path& file) const {
    static const Strings names{"3rd*party", "third*party*", "extern", "external*", "vendor*", "submodules", "*deps"};
    return lies_under(name_for(file), names);
}

bool SourceTree::is_example_or_test(const Path& file) const {
    static const Strings names{"*example*", "samples", "demo",       "demos", "tutorial*", "notebooks",
                               "test",      "tests",   "benchmark*", "doc",   "docs"};
    return lies_under(name_for(file), names);
}

SourceTree list_sources(const Path& folder, const Path& top) {
    SourceTree tree{folder, top};
    walk_sources(tree);
    find_absent_submodules(tree);
    find_own_names(tree);
    return tree;
}

Strings names_given_in(std::string_view text) {
    constexpr std::size_t longest_name = 200;
    constexpr std::size_t most_names = 50;
    const std::string plain = lower(text);
    Strings names;
    for (auto at = plain.find("name"); at != std::string::npos && names.size() < most_names;
         at = plain.find("name", at + 1)) {
        std::string_view rest = trim(std::string_view(plain).substr(at + 4, longest_name));
        if ((at > 0 && is_letter(plain[at - 1])) || !rest.starts_with('=')) continue;
        rest = trim(rest.substr(1));
        const bool is_quoted = rest.starts_with('"') || rest.starts_with('\'');
        const std::string name = leading_name(rest.substr(is_quoted ? 1 : 0));
        // Only setup.cfg has no quotes. In Python such a word is a variable.
        if (!name.empty() && (is_quoted || (at > 0 && plain[at - 1] == '\n'))) names.push_back(name);
    }
    return names;
}

std::string repository_name(std::string_view address) {
    address = before(address, "#");
    while (address.ends_with('/')) address.remove_suffix(1);
    if (contains(address, ".git@")) address = before(address, ".git@");
    const std::string_view last = before(address.substr(address.find_last_of("/:") + 1), "@");
    return normal_name(last.ends_with(".git") ? last.substr(0, last.size() - 4) : last);
}

}  // namespace cudaenv
