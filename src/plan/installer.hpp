#pragma once

#include "plan/sources.hpp"
#include "plan/tools.hpp"

namespace cudaenv {

// What the steps that install into one environment have in common.
struct Installation {
    std::string environment;  // as a step names it
    std::string interpreter;
    Version python;
    std::string day;     // up to which packages are taken; empty for today
    Strings undated;     // packages to which that does not apply
    bool is_new = true;  // it holds no build but those of these steps
    bool has_toolkit = false;
    Settings build_variables;
    Path build_folder;  // for what is compiled. It differs with the framework's build, the CUDA and the GPU
};

// Writes the steps for uv, and for pip where uv cannot do it.
class Installer {
public:
    Installer(const Knowledge& knowledge, const Project& project, const Decision& decision, const Fitter& fitter,
              const Tools& tools, Installation installation, const std::vector<Wanted>& all, StandIns& stand_ins);

    // The exact builds, and what is needed to compile against them.
    Steps for_frameworks();
    Steps for_wanted(const Wanted& wanted);
    Steps for_lock(const ToolFile& lock, const Variables& variables);

private:
    bool is_too_old_for_uv() const { return at_.python < Version{3, 6}; }
    bool needs_pip_for(const Instruction& package) const;
    Strings ceilings() const;
    Strings kept_requirements() const;
    Strings page_option(const ChosenPackage& package) const;
    Strings companion_options();
    Strings build_tools() const;
    std::string overrides() const;
    std::string mended_metadata() const;
    Step uv_step(const std::string& title, const Strings& command, const Strings& arguments, bool is_dated = true);
    Steps install(const std::string& title, const Strings& arguments, bool is_dated = true);
    void compile_in(Step& step) const;
    Steps for_packages(const Wanted& wanted);
    Steps for_local_package(const Wanted& wanted);
    Step for_unmarked_build(const ChosenPackage& package) const;

    const Knowledge& knowledge_;
    const Project& project_;
    const Decision& decision_;
    const Fitter& fitter_;
    const Tools& tools_;
    Installation at_;
    const std::vector<Wanted>& all_;
    StandIns& stand_ins_;
    bool has_framework_ = false;
};

}  // namespace cudaenv
