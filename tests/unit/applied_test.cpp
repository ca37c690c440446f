#include "core/applied.hpp"

#include "catch.hpp"
#include "platform/host.hpp"

namespace cudaenv {
namespace {

Plan plan_for(const std::string& root, const Variables& base = {}) {
    return plan_environment({.root = root, .libraries = {Path(root) / "lib64"}, .compiler = true}, {"shims"}, base);
}

}  // namespace

TEST_CASE("leaving gives back earlier values, also unset and empty ones") {
    const Variables before({{"PATH", "bin"}, {"CUDA_HOME", "theirs"}, {"CUDA_ROOT", ""}, {"LD_LIBRARY_PATH", ""}});
    Variables variables = before;
    apply_plan(plan_for("ours"), variables);
    CHECK(variables.get("CUDA_HOME") == "ours");
    CHECK_FALSE(holds(variables.entries(library_path_variable), ""));
    CHECK(without_plan(variables).all() == before.all());
}

TEST_CASE("edits made in between stay") {
    Variables variables(Variables::Map{{"PATH", "bin"}});
    apply_plan(plan_for("ours"), variables);
    variables.set("PATH", "conda" + std::string(1, list_separator) + variables.get("PATH"));
    variables.set("CUDA_HOME", "edited");
    variables = without_plan(variables);
    CHECK(variables.entries("PATH") == Strings{"conda", "bin"});
    CHECK(variables.get("CUDA_HOME") == "edited");
}

TEST_CASE("the user's own copy of an entry survives a shell that drops duplicates") {
    const std::string tools = (Path("ours") / "bin").string();
    Variables variables(Variables::Map{{"PATH", tools}});
    apply_plan(plan_for("ours"), variables);
    variables.set_entries("PATH", {tools, "shims"});
    CHECK(without_plan(variables).get("PATH") == tools);
}

TEST_CASE("CUDACXX keeps another compiler, but not another nvcc") {
    const auto compiler_with = [](const char* theirs) {
        Variables variables(Variables::Map{{"CUDACXX", theirs}});
        apply_plan(plan_for("ours", variables), variables);
        return variables.get("CUDACXX");
    };
    const std::string ours = (Path("ours") / "bin" / program_file("nvcc")).string();
    CHECK(compiler_with("clang++") == "clang++");
    CHECK(compiler_with("/usr/local/cuda/bin/nvcc") == ours);
    CHECK(compiler_with("nvcc -lineinfo") == ours + " -lineinfo");
}

}  // namespace cudaenv
