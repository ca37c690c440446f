#pragma once

#include "knowledge/knowledge.hpp"
#include "project/project.hpp"

namespace cudaenv {

// The packages beside the frameworks, which go by their names in registry/, and those that need a framework.
inline constexpr const char* cuda_package = "CUDA";
inline constexpr const char* python_package = "Python";

// Who says it, strongest first. Many an image is older than its project's README.
enum class Authority {
    fact,  // registry/
    pin,   // or another line whose job is to overrule
    install_file,
    optional_group,
    active_environment,
    image_command,
    readme_command,
    base_image,
    assumption,
    prose,
    machine,
    wish  // it only saves time
};

// The one order of priority: by authority, and within one by what the line is about.
struct Rank {
    // A wheel is built for one CUDA, whatever else is installed, while conda picks the build that fits.
    enum class Topic { wheel, index_or_conda, doubtful, one_cuda_for_wheels, cuda, conda_build, hint };
    Authority authority = Authority::fact;
    Topic topic = Topic::wheel;

    auto operator<=>(const Rank&) const = default;
};

// For a need that may cause a warning, but no refusal.
inline constexpr Rank in_doubt{Authority::install_file, Rank::Topic::doubtful};

// What is asked of one package.
struct Condition {
    enum class On { release, build, plain_build };  // a build's version is its CUDA
    std::string package;
    VersionRange range;
    Rank rank;
    On on = On::release;
};

// The same, as a line of the project asks it.
struct Constraint : Condition {
    // How surely the line shows that the project uses `framework` on a GPU.
    enum class Use { not_shown, possible, implied, named };
    const Value* framework = nullptr;  // which the package is, or needs
    Use use = Use::not_shown;
    bool is_hard = false;       // the project cannot be installed without it
    bool needs_package = true;  // else it holds only if something else asks for the package
    VersionRange pythons;       // those that its marker holds for
    Statement statement;
    const ProjectFile* file = nullptr;

    enum class From { project, user, environment, inference };
    From from = From::project;
    std::string why;          // for the user, when a line that is not the project's changes the answer
    std::string yields_to;    // the user's word, which holds where the two conflict
    bool is_example = false;  // the project allows other releases, if this one cannot run

    bool is_on_dependent() const { return framework != nullptr && package != framework->text("name"); }
    bool has_marker() const { return !pythons.clauses.empty(); }
};
using Constraints = std::vector<Constraint>;

// What one statement means by itself. Most mean nothing.
struct Meaning {
    Constraints constraints;
    bool compiles = false;
    const Value* cpu_build_of = nullptr;
    bool is_unclear = false;        // it could not be read, and a word of it names a framework or CUDA
    bool is_unknown_image = false;  // one of NVIDIA's, of a month that the table lacks
    bool may_call_nvcc = false;     // while it runs, in some releases
    bool is_extension = false;      // pip compiles it, unless its makers have a wheel
    bool brings_nvcc = false;
    bool has_ceiling = false;  // its later releases break some framework

    bool empty() const {
        return constraints.empty() && !compiles && cpu_build_of == nullptr && !is_unclear && !is_unknown_image &&
               !may_call_nvcc && !is_extension && !brings_nvcc && !has_ceiling;
    }
};
// Where a statement stands that is in none of the project's files.
const ProjectFile& no_file();
// Asks for any release of the package, as pip would install it.
Constraint any_release_for(Constraint line);
// A line on a framework that cudaenv adds.
Constraint line_on_framework(const Value& framework, VersionRange range, Authority authority, Statement statement);

Meaning meaning_of(const Knowledge& knowledge, const Statement& statement, const ProjectFile& file,
                   Authority authority);

}  // namespace cudaenv
