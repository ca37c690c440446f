#pragma once

#include <functional>
#include "platform/path.hpp"
#include "project/requirement.hpp"
#include "util/value.hpp"

namespace cudaenv {

// One thing that a project's file says. A reader only puts it into this form; solve/ knows what it means for CUDA.
struct Statement {
    enum class Kind {
        requirement,
        constraint,    // narrows a package, and does not ask for it
        replacement,   // takes the place of the requirements on its package, and does not ask for it
        index,         // `address` is where packages are looked for; with a `package`, only that one
        only_index,    // the same, and pip looks nowhere else
        image,         // `text` names a container image
        mention,       // a sentence gives this version of the package
        architecture,  // `text` is the oldest or the newest compute capability that the build names
        compiles,
        include,  // `address` names another requirements file
        include_constraints,
        include_replacements,
        unreadable  // `text` was not understood. It may start with a `package`
    };

    Kind kind = Kind::requirement;
    Requirement requirement;
    std::size_t line = 0;
    std::string group;  // an optional one that it belongs to, by its normal name
    bool from_conda = false;
    Path file;
};
using Statements = std::vector<Statement>;

// A reader takes a file's text and runs nothing. It throws when the whole file cannot be read.
// What stands in the place of a dependency, an index or an image and is not understood becomes Kind::unreadable.
using Reader = Statements (*)(std::string_view text, const std::string& file);

Statements read_pip_file(std::string_view text, const std::string& file);
Statements read_conda_environment(std::string_view text, const std::string& file);
// pyproject.toml, uv.toml, Pipfile and pixi.toml.
Statements read_toml_project(std::string_view text, const std::string& file);
// Those of uv, Poetry and PDM, and pylock.toml.
Statements read_toml_lock(std::string_view text, const std::string& file);
// Those of Pipenv, pixi and conda-lock.
Statements read_yaml_lock(std::string_view text, const std::string& file);
Statements read_setup_py(std::string_view text, const std::string& file);
Statements read_setup_cfg(std::string_view text, const std::string& file);
Statements read_cmake_lists(std::string_view text, const std::string& file);
Statements read_dockerfile(std::string_view text, const std::string& file);
// The pip and conda commands in a README or a script.
Statements read_instructions(std::string_view text, const std::string& file);

// What the readers share. A file is a stranger's, so each of these has limits, and throws past them or after Ctrl-C.

inline constexpr std::size_t longest_line = std::size_t{64} << 10;

// `what()` is the limit. Whoever knows the file names it.
class PastLimit : public Error {
public:
    explicit PastLimit(std::string limit) : Error(std::move(limit)) {}
};

// The bytes that a statement holds beyond its fixed size.
std::size_t weight_of(const Statement& statement);

// Counts statements against the limits.
class Allowance {
public:
    void spend_on(const Statement& statement);

private:
    std::size_t count_ = 0;
    std::size_t weight_ = 0;
};

// What a reader has found so far.
class Found {
public:
    // One whose address or build holds a variable is also added as unreadable.
    void add(const Statement& statement);
    void add(const Statements& statements);
    Statements take() { return std::move(statements_); }

private:
    Allowance allowance_;
    Statements statements_;
};

void refuse_long_line(std::string_view text);
// As they stand in the file.
Strings physical_lines(std::string_view text);
struct NumberedLine {
    std::string text;
    std::size_t number = 0;
};
// Without comments and empty lines. A line that ends in \, ` or ^, as in a shell, is joined with the next.
std::vector<NumberedLine> logical_lines(std::string_view text);
// For each line, whether its indent puts it under an `if` that `is_wanted`, which gets it in lower case.
std::vector<bool> lines_under(const Strings& lines, bool with_else,
                              const std::function<bool(const std::string&)>& is_wanted);
// With blanks for each comment from `start` to `end`, so that the lines keep their numbers.
std::string without_blocks(std::string text, std::string_view start, std::string_view end);
// As a shell splits them, without their quotes. Each of ; & | ( ) ` is a word.
Strings shell_words(std::string_view line);

// What `parse` makes of `text`, or else that it is unreadable.
Statement statement_from(std::string_view text, std::size_t line,
                         const std::function<Requirement(std::string_view)>& parse = parse_requirement);
// A package as conda names one, or the address of its file.
Statement conda_statement(std::string_view text, std::size_t line);
Statement unreadable(std::string_view text, std::size_t line);
// Adds a condition. One that asks for a single extra puts the statement into that group.
Statement under_marker(Statement statement, std::string_view marker);
Statement statement_about(Statement::Kind kind, std::string_view address, std::size_t line);
// The arguments of `pip install`.
Statements read_pip_arguments(const Strings& words, std::size_t line);
// Those of `conda install` or `conda create`.
Statements read_conda_arguments(const Strings& words, std::size_t line);
// As in "CUDA 12.8 and above" or "tested with TensorFlow 1.14".
Statements read_mentions(std::string_view sentence, std::size_t line);
// The names in a list under a heading such as "Requirements". Most are packages, and some may be other words.
Strings read_listed_packages(std::string_view text);
// The oldest and the newest GPU that a build file names, as in sm_35 or TORCH_CUDA_ARCH_LIST.
Statements read_architectures(std::string_view text, const std::string& file);
// A label such as nvidia/label/cuda-11.8.0 names a CUDA.
Statements read_conda_channel(std::string_view written, std::size_t line);
// For one of conda's, such as linux-64, or for win or unix.
std::string marker_of_platform(std::string_view platform);

// Whether a table's member is needed. Those of the top table have depth 0.
using KeyFilter = bool (*)(const std::string& key, int depth);
// Every scalar is text. JSON is read too.
Value parse_yaml(std::string_view text, const std::string& file, KeyFilter is_needed);
// Empty for any other kind.
std::string text_of(const Value& value);
// A lone value counts as a list of one, and null as an empty one.
std::vector<const Value*> each_of(const Value& value);
// For a value of a shape that is not known.
Statement unreadable_value(const std::string& name, const Value& value);

}  // namespace cudaenv
