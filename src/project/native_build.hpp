#pragma once

#include "core/capability.hpp"
#include "core/choice.hpp"
#include "project/project.hpp"

namespace cudaenv {

// In the order in which they are preferred, where a folder has several.
enum class BuildTool { none, cmake, meson, cargo, bazel, make };

// Something that a build file decides, whatever toolkit is selected and whatever the GPU is.
struct FixedValue {
    enum class Kind { architecture, compiler, root };

    Kind kind = Kind::architecture;
    Path file;  // empty when it comes from the command line
    std::size_t line = 0;
    std::string text;  // the compiler, or the toolkit's folder
    GpuCode code;      // empty when `setting` takes an architecture, and its value is not known
    // The variable or flag by which the command line overrides it, with its whole value. Empty when there is none.
    std::string setting;
    std::string value;
    bool is_only_searched = false;  // a folder that does no harm while it is absent
};

// What the build files of one folder say, when CUDA is turned on.
struct NativeBuild {
    BuildTool tool = BuildTool::none;
    Path file;
    NumberedLine compiles;  // the first line that shows it; its number is 0 when none does
    Settings switches;      // what turns CUDA on, where it is off by default. Cargo's feature has no value
    std::vector<FixedValue> fixed;
    Path example;  // it must be copied to its name without the last part, before the build
    bool has_cuda_language = false;
    Version least_cmake;
};

BuildTool build_tool_of(const Path& file);
// With BuildTool::none, for the tool that the folder's files are meant for. `given` are the command line's variables.
// It never throws for what a file holds.
NativeBuild read_native_build(const Project& project, const Path& folder, BuildTool tool, const Settings& given);
// The top folder's, or else that of the nearest folder that has build files.
NativeBuild main_build_of(const Project& project);
// That it compiles, if its build has an option for CUDA. The CUDA code itself may be in a submodule, or be fetched.
Statements cuda_option_of(const Project& project);
// The toolkits' folders that a script of the project names.
std::vector<FixedValue> roots_in_script(const Project& project, const Path& script);

// As nvcc's flags or Bazel's name them, or as a list such as "52;6.1;75-real" does.
GpuCode code_in_flags(std::string_view text);
GpuCode code_in_list(std::string_view text);
// Split at blanks and semicolons.
Strings flag_words(std::string_view text);
// Without those that name an architecture.
Strings without_architecture_flags(const Strings& words);
// 2 for a name such as USE_CUDA or GGML_CUDA, 1 for one such as GPU, and otherwise 0.
int rank_as_cuda_switch(std::string_view name);
bool means_on(std::string_view value);

Statements read_makefile(std::string_view text, const std::string& file);
Statements read_meson_build(std::string_view text, const std::string& file);
Statements read_cargo_manifest(std::string_view text, const std::string& file);
Statements read_cargo_script(std::string_view text, const std::string& file);
// .bazelrc, MODULE.bazel and WORKSPACE.
Statements read_bazel_file(std::string_view text, const std::string& file);

}  // namespace cudaenv
