#include "catch.hpp"
#include "install/plan.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

// It plans for CUDA 10.0, which takes GCC up to 7 and is not installed.
struct MachineWithCompilers {
    void add_program(const std::string& name, const std::string& body) const {
        File::create(temporary.path() / name, true).write(fmt::format("#!/bin/sh\n{}\n", body));
    }
    void add_gcc(const std::string& name, int major) const {
        add_program(name, fmt::format("echo '#define __GNUC__ {}'", major));
    }
    void add_manager() const {
        add_program(
            "micromamba",
            R"(echo '{"actions": {"LINK": [{"name": "gxx_impl_linux-64", "version": "7.5.0", "build": "0"}]}}')");
    }

    InstallPlan plan(Variables::Map variables = {}) const {
        variables.insert({{"CUDAENV_ROOT", (temporary.path() / "store").string()},
                          {"CUDAENV_SYSROOT", temporary.path().string()},
                          {"CUDAENV_MIRROR", "file://" + temporary.path().string()},
                          {"PATH", temporary.path().string()}});
        return plan_install(Context({.variables = Variables(variables)}), {.choice = {Spec::parse("10.0")},
                                                                           .wants_compiler = true,
                                                                           .driver = Driver{Driver::State::ready},
                                                                           .wants_fitting_gcc = true});
    }

    TemporaryFolder temporary{"gcc"};
};

}  // namespace

TEST_CASE("the plan of an install holds the GCC that its toolkit will need") {
    if (host_platform() != "linux-x86_64") return;
    const MachineWithCompilers machine;
    SECTION("none, where the usual one fits") {
        machine.add_gcc("g++", 7);
        machine.add_gcc("gcc", 7);
        machine.add_manager();
        CHECK(machine.plan().conda.manager.empty());
        CHECK_FALSE(machine.plan().stores_compiler);
        return;
    }
    machine.add_gcc("g++", 12);
    machine.add_gcc("gcc", 12);
    SECTION("conda-forge's") {
        machine.add_manager();
        const InstallPlan plan = machine.plan();
        CHECK(plan.conda.compiler.value().version == Version{7, 5, 0});
        CHECK(plan.stores_compiler);
        CHECK(contains(plan.compiler_refusal, "too new for CUDA 10.0"));
    }
    SECTION("the system's older one, before a download") {
        machine.add_manager();
        machine.add_gcc("g++-6", 6);
        CHECK(name_of(machine.plan().compiler) == "g++-6");
        CHECK(machine.plan().conda.manager.empty());
    }
    SECTION("only a warning, with no conda") {
        const InstallPlan plan = machine.plan();
        CHECK((plan.toolkit && !plan.stores_compiler));
        CHECK(plan.warnings.at(0).code == "host-compiler");
    }
    SECTION("only a warning, where the user's variable would win over it") {
        machine.add_manager();
        const InstallPlan plan = machine.plan({{"NVCC_APPEND_FLAGS", "-ccbin g++"}});
        CHECK_FALSE(plan.conda.compiler);
        CHECK(contains(plan.warnings.at(0).cause, "NVCC_APPEND_FLAGS names it"));
    }
}

}  // namespace cudaenv
