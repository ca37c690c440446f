#pragma once

#include "discover/layout.hpp"
#include "doctor/doctor.hpp"
#include "inspect/inspect.hpp"
#include "machine/driver.hpp"
#include "select/effect.hpp"

namespace cudaenv::doctor {

// What the checks share. A part that could not be read is left empty, and the checks that need it are silent.
struct Situation {
    const Context& context;
    Knowledge knowledge;  // the built-in alone, when the user's is damaged
    Catalog catalog;
    std::optional<Activation> activation;  // none when the selection cannot be met
    std::optional<Toolkit> toolkit;        // the selected one or, under `system`, that of the nvcc on PATH
    Layout layout;
    Versions companions;
    bool applied = false;  // the hook or an `exec` has put the selection into this process's variables
    Variables variables;   // those of a program that is started under the selection
    Driver driver;
    Environment environment;           // the active one, else that of the python on PATH
    std::optional<Inspection> python;  // only of an active one

    bool has_selected_toolkit() const { return activation && activation->selection.toolkit; }
    // A place in the machine's own folders, such as "proc/version".
    Path system_path(const std::string& relative) const;
    OwnFiles own() const;
};

// Reads the store, the selection and the driver, and reports what stands in the way of that.
Situation examine(const Context& context, const std::optional<Driver>& described, Problems& findings);

// `usual_fix` is for a problem that names none.
Problem finding_from(std::string code, Severity severity, Problem problem, const Fix& usual_fix);

// fixes.cpp: commands that change what is wrong in the choice, and nothing else
Fix how_to_meet(const Situation& situation, Needs needs, bool needs_compiler = false);
Fix how_to_stop_shadowing(const Situation& situation);

// store.cpp
void check_toolkits(const Situation& situation, const Selection& selection, Problems& findings);
void check_companion_trees(const Situation& situation, const Selection& selection, Problems& findings);
void check_completeness(const Situation& situation, Problems& findings);
void check_shims(const Situation& situation, Problems& findings);
void check_overwritten_files(const Situation& situation, Problems& findings);
void check_patches(const Situation& situation, Problems& findings);
void check_pasted_cudnn(const Situation& situation, Problems& findings);

// driver.cpp
void check_driver(const Situation& situation, Problems& findings);
void check_stubs(const Situation& situation, Problems& findings);
void check_compat(const Situation& situation, Problems& findings);
void check_wsl(const Situation& situation, Problems& findings);
void check_gpus(const Situation& situation, Problems& findings);

// building.cpp
void check_host_compiler(const Situation& situation, Problems& findings);
void check_usual_compilers(const Situation& situation, Problems& findings);
void check_glibc(const Situation& situation, Problems& findings);
void check_cmake_caches(const Situation& situation, Problems& findings);
void check_build_files(const Situation& situation, Problems& findings);
void check_clang(const Situation& situation, Problems& findings);

// shell.cpp
void check_hook(const Situation& situation, Problems& findings);
void check_effect(const Situation& situation, Problems& findings);
void check_variables(const Situation& situation, Problems& findings);

// python.cpp
void check_python_environment(const Situation& situation, Problems& findings);
void check_frameworks(const Situation& situation, Problems& findings);

// windows.cpp
void check_windows(const Situation& situation, Problems& findings);

}  // namespace cudaenv::doctor
