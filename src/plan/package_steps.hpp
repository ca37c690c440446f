#pragma once

#include "plan/safeguards.hpp"
#include "plan/sources.hpp"
#include "plan/tools.hpp"

namespace cudaenv {

// Writes the steps for uv, and for pip where uv cannot do it.
class PackageSteps {
public:
    PackageSteps(const Knowledge& knowledge, const Project& project, const Decision& decision, const Fitter& fitter,
                 const Tools& tools, Installation installation, const std::vector<Wanted>& all, StandIns& stand_ins);

    // The exact builds, and what is needed to compile against them.
    Steps for_frameworks();
    Steps for_wanted(const Wanted& wanted);
    Steps for_lock(const ToolFile& lock, const Variables& variables);

private:
    bool needs_pip_for(const Instruction& package) const;
    Strings page_option(const ChosenPackage& package) const;
    Strings companion_options();
    Strings build_tools() const;
    Step uv_step(const std::string& title, const Strings& command, const Strings& arguments, bool is_dated = true);
    Steps install(const std::string& title, const Strings& arguments, bool is_dated = true);
    void compile_in(Step& step) const;
    Steps for_packages(const Wanted& wanted);
    Steps with_pip(const Instruction& package, const std::string& name, const Strings& target);
    std::string objects_of(const Instruction& package) const;
    Steps for_local_package(const Wanted& wanted);
    Step for_unmarked_build(const ChosenPackage& package) const;

    const Knowledge& knowledge_;
    const Project& project_;
    const Decision& decision_;
    const Tools& tools_;
    Installation at_;
    const std::vector<Wanted>& all_;
    StandIns& stand_ins_;
    Safeguards guards_;
    bool has_framework_ = false;
};

}  // namespace cudaenv
