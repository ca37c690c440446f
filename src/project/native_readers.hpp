#pragma once

#include "project/native_build.hpp"

namespace cudaenv {

struct BuildText {
    Path file;
    std::string text;
};
// Gives a file that another names. None when it is absent, outside the project, or past the limits.
using OpenBuildFile = std::function<std::optional<BuildText>(const Path&)>;

// Each adds to `build`, and throws as a Reader does.
void scan_make(const BuildText& top, const OpenBuildFile& open, const Settings& given, NativeBuild& build);
void scan_cmake(const BuildText& top, const OpenBuildFile& open, NativeBuild& build);
void scan_meson(const BuildText& top, const OpenBuildFile& open, NativeBuild& build);
void scan_cargo(const BuildText& top, const OpenBuildFile& open, NativeBuild& build);
void scan_bazel(const BuildText& top, const OpenBuildFile& open, NativeBuild& build);

// For a Reader, which has one file only.
std::optional<BuildText> open_nothing(const Path& file);
Statements statements_of_build(const NativeBuild& build);

enum class Truth { no, unknown, yes };
Truth opposite_of(Truth truth);

// Follows if, else and endif.
class Branches {
public:
    void open(Truth test);
    void otherwise(Truth test = Truth::yes);
    void close();
    // Whether a line here takes effect.
    Truth reached() const { return levels_.empty() ? Truth::yes : levels_.back().reached; }

private:
    struct Level {
        Truth outside;
        Truth taken;  // any branch so far
        Truth reached;
    };
    std::vector<Level> levels_;
};

// The best of the options that turn CUDA on.
class CudaSwitch {
public:
    // `on` is the value that does so.
    void offer(const std::string& name, const std::string& on, bool is_on);
    // Empty when there is none, or it is on already.
    Settings needed() const { return needed_; }

private:
    int rank_ = 0;
    Settings needed_;
};

// Each on one line. Only the start of a long one is kept, which has all that is read.
std::vector<NumberedLine> cmake_commands(std::string_view text);
std::string without_cmake_blocks(std::string_view text);

// Keeps the limit on their number.
void add_fixed(NativeBuild& build, FixedValue value);
// Adds what a line that nothing can override says. Under a test that is not understood, only a folder counts.
void scan_fixed_line(const Path& file, const NumberedLine& line, Truth reached, NativeBuild& build);
// What follows -ccbin; empty when nothing does.
std::string compiler_named_in(std::string_view flags);
// Such as /usr/local/cuda-10.1; empty when the line names none.
std::string root_in(std::string_view code);
// Whether the path is only what the line falls back to when the selection's variables are not set.
bool is_fallback(std::string_view code);

}  // namespace cudaenv
