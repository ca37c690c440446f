#include "plan/wanted.hpp"

#include "platform/files.hpp"
#include "project/imports.hpp"
#include "project/search.hpp"
#include "util/encoding.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

using Is = Statement::Kind;

constexpr std::size_t largest_requirements = std::size_t{4} << 20;
constexpr std::size_t most_copied_files = 200;
constexpr std::size_t most_copied_bytes = std::size_t{48} << 20;
constexpr std::size_t most_copied_lines = 50'000;

std::string with_marker(const std::string& requirement, const Statement& statement) {
    const std::string_view marker = trim(statement.requirement.marker);
    return marker.empty() ? requirement : fmt::format("{} ; {}", requirement, marker);
}

// A statement does not tell pip's option for a page of wheels from that for an index.
bool is_page_of_wheels(const std::string& address, const Strings& words) {
    return address.ends_with(".html") ||
           matches_any({"* -f " + address + " *", "* --find-links*" + address + " *"}, join(words, " ") + " ");
}

std::optional<std::string> bytes_within(const Project& project, const Path& file) {
    const auto real = resolve_within({top_of_project(project.folder, {})}, file);
    return real && is_file(*real) ? read_file(*real, largest_requirements) : std::nullopt;
}

}  // namespace

std::string StandIns::add(const std::string& name, const std::string& text) {
    return files_.emplace(folder_ / quick_hash(text) / name, text).first->first.string();
}

Instruction local_package_at(const Project& project, const Path& folder) {
    const std::string script = bytes_within(project, folder / "setup.py").value_or("");
    const bool is_absent = std::ranges::any_of(project.absent_submodules,
                                               [&](const Path& submodule) { return is_within(folder, submodule); });
    return {.kind = Instruction::Kind::local_package,
            .target = folder,
            .compiles = is_absent || !search_project(folder).cuda_source.empty() ||
                        matches_any({"*import torch*", "*from torch*", "*import tensorflow*", "*nvcc*"}, script)};
}

void WantedList::note(const std::string& text) {
    constexpr std::size_t most_notes = 20;
    if (notes.size() < most_notes) add_once(notes, text);
}

// Empty when it is left out, or is a local package.
std::string WantedList::take_requirement(const Statement& statement, bool is_editable, Wanted& wanted) {
    const std::string& address = statement.requirement.address;
    const std::string path(before(address.starts_with("file:.") ? after(address, "file:") : address, "["));
    const auto folder =
        path.empty() || contains(path, ":")
            ? std::nullopt
            : resolve_within({project_.folder},
                             (wanted.instruction.folder.empty() ? project_.folder : wanted.instruction.folder) / path);
    if (folder && !is_file(*folder)) {
        Instruction local = local_package_at(project_, Path(*folder).remove_trailing_separator());
        local.file = statement.file;
        local.line = statement.line;
        local.is_editable = is_editable;
        if (contains(address, "[")) local.extras = split(before(after(address, "["), "]"), ',');
        lifted_.push_back(local);
        return "";
    }
    if (fitter_.is_conda_program(statement))
        note(fmt::format("{} asks conda for {}, which pip does not have; install it if the project misses it",
                         project_.place_of(statement), statement.requirement.package));
    if (fitter_.lacks_toolkit(statement.requirement))
        note(fmt::format("{} ({}) must be compiled, and is left out; `sync --build --update` gets it",
                         statement.requirement.package, project_.place_of(statement)));
    std::string fitted = fitter_.requirement_for(statement);
    if (!fitted.empty()) wanted.requirements.push_back(with_marker(fitted, statement));
    return fitted;
}

// It is kept as it is written where that can be, since only so it has its secrets and its hashes.
std::string WantedList::fitted_line(const std::string& text, const Statement& statement, Wanted& wanted) {
    const std::string fitted = take_requirement(statement, matches_any({"-e*", "--editable*"}, text), wanted);
    const bool has_old_options =
        matches_any({"*--install-option*", "*--global-option*", "* -f *", "* -i *", "*index-url*"}, text);
    if (fitted != statement.requirement.text || has_old_options)
        return fitted.empty() ? "" : with_marker(fitted, statement);
    // uv installs only a folder as editable.
    return matches_any({"-e *", "--editable *"}, text) ? std::string(trim(after(text, " "))) : text;
}

void WantedList::copy_line(const NumberedLine& line, const Path& file, Copy& copy, Wanted& wanted) {
    Statements found = read_pip_file(line.text, "");
    for (auto& statement : found) {
        statement.file = file;
        statement.line = line.number;
    }
    std::string text = line.text;
    const Statement first = found.empty() ? Statement{Is::compiles} : found.front();
    if (first.kind == Is::requirement) {
        text = fitted_line(text, first, wanted);
    } else if (first.kind == Is::index || first.kind == Is::only_index) {
        if (!fitter_.keeps_index(first)) text.clear();
        wanted.has_other_index = wanted.has_other_index || matches_any({"-i*", "--*index*"}, text);
    } else if (first.kind == Is::include || first.kind == Is::include_constraints) {
        if (!contains(first.requirement.address, "://")) {
            const Path named = file.parent_path() / replace_all(first.requirement.address, "\\", "/");
            if (first.kind == Is::include) return copy_file(named, copy, wanted);
            wanted.constraint_files.push_back(named);
            return copy.lines.push_back("-c " + named.generic_string());
        }
    } else if (first.kind == Is::unreadable) {
        note(fmt::format("{} is left out, since pip could not read it: {}", project_.place_of(first), excerpt(text)));
        text.clear();
    }
    copy.differs = copy.differs || text != line.text;
    if (!text.empty()) copy.lines.push_back(text);
}

// Reading the project has warned of a file that is missing, too large or outside.
std::vector<NumberedLine> WantedList::lines_to_copy(const Path& file, Copy& copy) try {
    const auto bytes = copied_bytes_ < most_copied_bytes ? bytes_within(project_, file) : std::nullopt;
    const std::string text = decode_text(bytes.value_or(""));
    copied_bytes_ += text.size();
    copy.differs = copy.differs || bytes != text || plain_ascii_forms(text) != text;
    auto lines = logical_lines(text);
    copied_lines_ += lines.size();
    if (copied_lines_ > most_copied_lines) throw PastLimit("lines");
    return lines;
} catch (const Error&) {
    throw_if_interrupted();
    copy.differs = true;
    return {};
}

void WantedList::copy_file(const Path& file, Copy& copy, Wanted& wanted) {
    if (holds(wanted.files, real_path(file)) || wanted.files.size() == most_copied_files) return;
    wanted.files.push_back(real_path(file));
    for (const auto& line : lines_to_copy(file, copy)) copy_line(line, file, copy, wanted);
}

void WantedList::add_file(const Path& file, const char* option, Wanted& wanted) {
    Copy copy;
    copy_file(file, copy, wanted);
    if (copy.lines.empty()) return;
    const std::string name = project_.name_of_file(file);
    append(wanted.arguments, {option, copy.differs ? stand_ins_.add(name_of(file), join(copy.lines, "\n") + "\n")
                                      : name.starts_with('-') ? "./" + name
                                                              : name});
    if (wanted.title.empty()) wanted.title = "Install " + name;
}

void WantedList::add_statement(const Statement& statement, Wanted& wanted) {
    const std::string& address = statement.requirement.address;
    if (statement.kind == Is::requirement) {
        if (fitter_.is_chosen(statement.requirement) || take_requirement(statement, false, wanted).empty()) return;
        wanted.arguments.push_back(wanted.requirements.back());
    } else if (statement.kind == Is::include) {
        add_file(project_.folder / address, "-r", wanted);
    } else if (statement.kind == Is::include_constraints) {
        // In a file, since uv would split the option's value at a blank.
        wanted.constraint_files.push_back(project_.folder / address);
        append(wanted.arguments,
               {"-r", stand_ins_.add("constraints.txt",
                                     fmt::format("-c {}\n", wanted.constraint_files.back().generic_string()))});
    } else if ((statement.kind == Is::index || statement.kind == Is::only_index) && fitter_.keeps_index(statement)) {
        // A command's own mirror of PyPI is its author's, and the user has theirs.
        if (statement.kind == Is::only_index && matches_any({"*/simple", "*/simple/"}, address)) return;
        const bool is_page = is_page_of_wheels(address, wanted.instruction.words);
        append(wanted.arguments, {is_page ? "--find-links" : "--extra-index-url", address});
        wanted.has_other_index = wanted.has_other_index || !is_page;
    }
}

void WantedList::finish(Wanted wanted) {
    constexpr std::size_t longest_title = 60;
    if (wanted.title.empty()) wanted.title = "Install " + excerpt(join(wanted.requirements, ", "), longest_title);
    if (!wanted.requirements.empty()) all.push_back(std::move(wanted));
    for (const auto& local : std::exchange(lifted_, {})) add(local);
}

void WantedList::add(const Instruction& instruction) {
    Wanted wanted{instruction};
    wanted.options = read_pip_options(instruction.words);
    if (instruction.kind == Instruction::Kind::packages) {
        for (auto statement : instruction.statements) {
            if (statement.file.empty()) statement.file = instruction.file;
            add_statement(statement, wanted);
        }
        return finish(std::move(wanted));
    }
    // A copy in the environment would be hidden by the sources, which lack its compiled files, in the project's folder.
    if (instruction.target == project_.folder) wanted.instruction.is_editable = true;
    const bool is_again =
        instruction.kind == Instruction::Kind::local_package && std::ranges::any_of(all, [&](const Wanted& earlier) {
            return earlier.instruction.kind == instruction.kind &&
                   is_same_file(earlier.instruction.target, instruction.target);
        });
    if (instruction.kind == Instruction::Kind::local_package) add_build_requirements(wanted);
    if (!is_again) all.push_back(std::move(wanted));
}

// uv fetches them itself for a package that lists them, unless it must be built against the environment's framework.
void WantedList::add_build_requirements(Wanted& wanted) const {
    const Path& folder = wanted.instruction.target;
    Strings listed;
    try {
        const Value toml =
            parse_toml(bytes_within(project_, folder / "pyproject.toml").value_or(""), "", OtherScalars::ignored);
        listed = toml["build-system"].texts("requires");
        wanted.is_isolated =
            toml.has("build-system") && !wanted.instruction.compiles && !wanted.options.without_isolation;
    } catch (const Error&) {
        // uv says what is wrong with it.
        throw_if_interrupted();
    }
    append(listed, {"setuptools", "wheel"});
    for (const auto& line : read_imports(decode_text(bytes_within(project_, folder / "setup.py").value_or(""))))
        listed.push_back(fitter_.package_behind(line.import.module));
    for (const auto& text : listed) {
        const Statement statement = statement_from(text, 0);
        const std::string fitted = statement.kind == Is::requirement ? fitter_.requirement_for(statement) : "";
        if (!fitted.empty()) add_once(wanted.build_requirements, with_marker(fitted, statement));
    }
}

void WantedList::add_lines(const Strings& lines, const Path& file, std::size_t line) {
    Wanted wanted{{.kind = Instruction::Kind::packages, .file = file, .line = line},
                  fmt::format("Install the pip packages of {}", project_.name_of_file(file))};
    Copy copy;
    for (const auto& text : lines) copy_line({text, line}, file, copy, wanted);
    if (!wanted.requirements.empty())
        wanted.arguments = {"-r", stand_ins_.add("requirements.txt", join(copy.lines, "\n") + "\n")};
    finish(std::move(wanted));
}

}  // namespace cudaenv
