#pragma once

#include "plan/project_plan.hpp"
#include "plan/sources.hpp"
#include "plan/tools.hpp"

namespace cudaenv {

// Adds to a plan which environment the project gets, and the steps that make it.
class EnvironmentPlanner {
public:
    EnvironmentPlanner(const Context& context, const PlanRequest& request, const Tools& tools, const ToolFile& own,
                       PackageIndex& index, ProjectPlan& plan)
        : context_(context),
          project_(request.project),
          question_(request.question),
          decision_(request.decision),
          tools_(tools),
          own_(own),
          index_(index),
          plan_(plan) {}

    // In this order. `wants_nothing`: the project names no package, so it may be the active environment itself.
    void find_environment(bool wants_nothing);
    // Best first: the one that the environment has, and then those that can be had.
    std::vector<Version> pythons_to_try();
    // These two come when the plan has its Python.
    void add_uv();
    void add_environment(StandIns& stand_ins);

    bool may_install() const { return may_install_; }
    // Whether it will hold no build but those of the plan's steps.
    bool is_new() const { return is_new_; }
    // The environment or a file in it, as a step names it.
    std::string as_named(const std::string& file = {}) const;
    std::string interpreter() const;
    Strings activation() const;

private:
    bool uv_has(const Version& python);
    void block(const std::string& cause, const Fixes& fixes);
    Step making_step(StandIns& stand_ins);

    const Context& context_;
    const Project& project_;
    const Question& question_;
    const Decision& decision_;
    const Tools& tools_;
    const ToolFile& own_;
    PackageIndex& index_;
    ProjectPlan& plan_;
    std::optional<std::vector<Version>> installed_;
    Version present_python_;
    bool may_install_ = true;
    bool makes_own_ = true;
    bool is_new_ = true;
    bool is_conda_prefix_ = false;
};

}  // namespace cudaenv
