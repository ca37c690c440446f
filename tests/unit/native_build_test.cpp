// Projects in C++ and Rust: what their build files say, and the commands that build them.
#include "project/native_build.hpp"
#include "catch.hpp"
#include "plan/native_steps.hpp"
#include "platform/files.hpp"
#include "project/search.hpp"

namespace cudaenv {
namespace {

using ProjectTexts = std::map<std::string, std::string>;

std::string said_by(Reader read, std::string_view text, const std::string& file = "file") {
    Strings found;
    for (const auto& statement : read(text, file)) {
        const bool compiles = statement.kind == Statement::Kind::compiles;
        found.push_back(fmt::format("{}: {}", statement.line, compiles ? "compiles" : statement.requirement.text));
    }
    return join(found, "; ");
}

struct NativeProject {
    explicit NativeProject(const ProjectTexts& files) {
        make_folders(temporary.path() / "project");
        for (const auto& [name, text] : files) {
            make_folders((temporary.path() / "project" / name).parent_path());
            replace_file(temporary.path() / "project" / name, text);
        }
        project.folder = real_path(temporary.path() / "project");
        project.files = search_project(project.folder).files;
        project.program.is_python = false;
        question.driver.gpus = {{.name = "RTX 3090", .capability = {8, 6}}};
    }

    NativeProject& told(const std::string& command, const std::string& folder = "") {
        project.recipe.push_back({.kind = Instruction::Kind::build,
                                  .file = project.folder / "README.md",
                                  .line = project.recipe.size() + 1,
                                  .words = split(command, ' '),
                                  .folder = folder.empty() ? project.folder : project.folder / folder});
        return *this;
    }

    NativeSteps plan() const {
        static const Knowledge knowledge;
        return native_steps(knowledge, project, question, decision,
                            Variables({{"CUDAENV_SYSROOT", (temporary.path() / "root").string()}}));
    }

    Strings commands() const {
        Strings all;
        for (const auto& step : plan().steps) {
            std::string lead = step.as_usr_local_cuda ? "(mounted) " : "";
            if (!step.folder.empty()) lead += fmt::format("(in {}) ", step.folder);
            for (const auto& [name, value] : step.variables) lead += fmt::format("{}={} ", name, value);
            all.push_back(lead + join(step.words, " "));
        }
        return all;
    }

    Strings findings(Severity severity) const {
        Strings all;
        for (const auto& problem : plan().warnings) {
            if (problem.severity == severity) all.push_back(fmt::format("{}: {}", problem.code, problem.cause));
        }
        return all;
    }

    TemporaryFolder temporary{"native"};
    Project project;
    Question question;
    Decision decision{.cuda = {12, 4}, .compiles = true, .architectures = {"8.6"}};
};

}  // namespace

TEST_CASE("a Makefile says that it compiles, and for which GPUs") {
    CHECK(said_by(read_makefile,
                  "CAP=30\r\n#CAP=20\r\nall:\r\n\tnvcc -gencode=arch=compute_${CAP},code=sm_${CAP} k.cu\r\n") ==
          "4: compiles; 1: 3.0");
    CHECK(said_by(read_makefile,
                  "# A = -arch=sm_20 \\\n  -arch=sm_21\nA = -gencode arch=compute_35,code=sm_35 \\\n  -gencode "
                  "arch=compute_52,code=sm_52\n") == "3: 3.5; 3: 5.2");
    CHECK(said_by(read_makefile, "GPU=0\nifeq ($(GPU), 1)\nLIBS += -lcudart\nelse\nA = -arch=sm_20\nendif\n") ==
          "3: compiles");
    CHECK(said_by(read_makefile, "ifeq ($(shell nvcc --version | grep -c 9),1)\nA = -arch=sm_30\nendif\n").empty());
}

TEST_CASE("a Makefile for docs, linters and images says nothing") {
    CHECK(said_by(read_makefile,
                  "CUDA=11.8\ndocs:\n\tsphinx-build . _build\ninfo:\n\t@nvcc --version\nimage:\n\tdocker build "
                  "--build-arg CUDA=$(CUDA) .\n")
              .empty());
}

TEST_CASE("Cargo, Meson, Bazel and old CMake say that they compile") {
    CHECK(said_by(read_cargo_manifest, "[features]\ncuda = [\"dfdx/cuda\"]\n") == "2: compiles");
    CHECK(said_by(read_cargo_manifest, "[features]\ngpu = [\"wgpu\"]\n# cuda = []\n").empty());
    CHECK(said_by(read_cargo_manifest,
                  "[dependencies]\ncudarc = { version = \"0.12\", features = [\"cuda-12040\"] }\n") ==
          "2: compiles; 2: cuda-12040");
    CHECK(said_by(read_cargo_script, "// .cuda(true)\nb.cuda(true)\n .flag(\"-arch=sm_61\");\n") ==
          "2: compiles; 3: 6.1");
    CHECK(said_by(read_meson_build, "project('k',\n  ['cpp', 'cuda'])\nif old\n a = '-arch=sm_30'\nendif\n") ==
          "2: compiles");
    CHECK(said_by(read_meson_build, "project('cuda', 'cpp')\n").empty());
    CHECK(said_by(read_bazel_file, "build --@rules_cuda//cuda:archs=compute_89:sm_89\n", ".bazelrc") ==
          "1: compiles; 1: 8.9");
    CHECK(said_by(read_cmake_lists, "cuda_add_executable(k k.cu OPTIONS -arch=sm_35)\n") == "1: 3.5; 1: compiles");
}

TEST_CASE("an option for CUDA shows that a project compiles, though its CUDA code is elsewhere") {
    CHECK(
        cuda_option_of(NativeProject(ProjectTexts{{"CMakeLists.txt", "option(SD_CUDA \"x\" OFF)\n"}}).project).size() ==
        1);
    CHECK(
        cuda_option_of(NativeProject(ProjectTexts{{"CMakeLists.txt", "option(USE_GPU \"x\" OFF)\n"}}).project).empty());
}

TEST_CASE("variables that grow without end are read at once") {
    std::string text = "A0 = nvcc\n";
    for (int at = 1; at < 60; ++at)
        text +=
            fmt::format("A{0} = $(A{1}) $(A{1}) $(A{1}) $(A{1}) $(A{1}) $(A{1}) $(A{1}) $(A{1}) $(A{1})\n", at, at - 1);
    for (int at = 0; at < 5'000; ++at) text += "ifeq ($(A8),$(A59))\nendif\n";
    CHECK(said_by(read_makefile, text + "L = -lcudart\n") == "10061: compiles");
}

TEST_CASE("an image three folders down is found, unless it is for the CPU") {
    const NativeProject caffe({{"docker/standalone/gpu/Dockerfile", ""},
                               {"docker/standalone/cpu/Dockerfile", ""},
                               {"docker/standalone/gpu/README.md", ""}});
    REQUIRE(caffe.project.files.size() == 1);
    CHECK(caffe.project.name_of_file(caffe.project.files[0].path) == "docker/standalone/gpu/Dockerfile");
}

TEST_CASE("each build tool gets its usual commands, with CUDA turned on and this GPU named") {
    CHECK(NativeProject({{"CMakeLists.txt", "option(USE_GPU \"x\" OFF)\nadd_subdirectory(lib)\n"},
                         {"lib/CMakeLists.txt", "option(K_CUDA_FAST \"x\" OFF)\noption(K_CUDA \"x\" OFF)\n"},
                         {"Makefile", "all:\n"}})
              .commands() ==
          Strings{"cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DK_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES=86",
                  "cmake --build build"});
    CHECK(
        NativeProject({{"meson.build", "project('k', 'cuda')\n"},
                       {"meson_options.txt", "option('cuda',\n type: 'feature', value: 'disabled')\n"}})
            .commands() ==
        Strings{"meson setup build --buildtype=release -Dcuda=enabled -Dcuda_args=-gencode=arch=compute_86,code=sm_86",
                "meson compile -C build"});
    CHECK(NativeProject(ProjectTexts{{"Cargo.toml", "[features]\ncuda = []\n"}}).commands() ==
          Strings{"CUDA_COMPUTE_CAP=86 cargo build --release --features cuda"});
    CHECK(NativeProject(ProjectTexts{{"Cargo.toml", "[features]\ndefault = [\"cuda\"]\ncuda = []\n"}}).commands() ==
          Strings{"CUDA_COMPUTE_CAP=86 cargo build --release"});
    CHECK(NativeProject(ProjectTexts{{"src/Makefile", "ifdef USE_CUDA\nL = -lcudart\nendif\n"}}).commands() ==
          Strings{"(in src) make USE_CUDA=1"});
}

TEST_CASE("a Python project gets only the build commands of its recipe") {
    NativeProject python({{"CMakeLists.txt", "project(k CUDA)\n"}, {"ops/make.sh", ""}});
    python.project.program.is_python = true;
    CHECK(python.commands().empty());
    CHECK(python.told("sh make.sh", "ops").told("make.bat", "ops").commands() ==
          Strings{on_windows ? "(in ops) make.bat" : "(in ops) sh make.sh"});
    CHECK(python.plan().steps[0].file == "README.md");
}

TEST_CASE("a README's build is typed in the top folder, without what only its author could run") {
    NativeProject project(ProjectTexts{{"CMakeLists.txt", "project(k CUDA)\n"}});
    project.told("cmake .. -DK_METAL=ON", "build")
        .told("cmake .. -DK_CUDA=OFF", "build")
        .told(
            "cmake -G Ninja .. -D K_CUDA=ON -DCMAKE_CUDA_COMPILER=/opt/x/nvcc -DCMAKE_CUDA_ARCHITECTURES=75 "
            "-DOUT=../out",
            "build")
        .told("ninja -j $(nproc) k", "build")
        .told("ninja install", "build");
    CHECK(project.commands() ==
          Strings{"cmake -S . -B build -G Ninja -DK_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES=86 -DOUT=out",
                  "cmake --build build --target k"});
}

TEST_CASE("what a Makefile fixes is overridden on the command line") {
    if (on_windows) return;
    NativeProject project(
        ProjectTexts{{"Makefile",
                      "CAP=30\nCUDA_HOME=/usr/local/cuda\nHOST=/nowhere/g++-4.8\nall:\n\t$(CUDA_HOME)/bin/nvcc -ccbin "
                      "$(HOST) -arch=sm_$(CAP) k.cu\n"}});
    CHECK(project.commands() == Strings{"make CAP=86 CUDA_HOME=$(CUDAToolkit_ROOT) HOST=$(or $(CUDAHOSTCXX),g++)"});
    CHECK(project.findings(Severity::warning).empty());
    CHECK(project.findings(Severity::note).front() ==
          "fixed-architecture: Makefile, line 1, builds for compute capability 3.0, which CUDA 12.4 refuses");
    CHECK(project.told("make CAP=35 all").commands().front().starts_with("make CAP=86 all "));
    project.decision.architectures.clear();
    CHECK(project.commands().front().starts_with("make CAP=50 all "));
}

TEST_CASE("a Makefile that follows the selection and serves this GPU is left alone") {
    CHECK(
        NativeProject(
            ProjectTexts{{"Makefile",
                          "CUDA_HOME ?= /usr/local/cuda\nA = -arch=sm_86\nall:\n\t$(CUDA_HOME)/bin/nvcc $(A) k.cu\n"}})
            .commands() == Strings{"make"});
}

TEST_CASE("a variable that holds a folder is not taken for a switch") {
    CHECK(NativeProject(ProjectTexts{{"Makefile", "ifndef CUDA\nCUDA = $(CUDA_HOME)\nendif\n"}}).commands() ==
          Strings{"make"});
}

TEST_CASE("a README's line that installs or packs is no build") {
    CHECK(NativeProject(ProjectTexts{{"Makefile", "all:\n"}}).told("make CUDA_VERSION=12.0 image").commands() ==
          Strings{"make"});
    CHECK(NativeProject(ProjectTexts{{"Cargo.toml", "[features]\ncuda = []\n"}})
              .told("cargo install --features cuda,nccl --path .")
              .commands() == Strings{"CUDA_COMPUTE_CAP=86 cargo build --features cuda,nccl --release"});
}

TEST_CASE("an example configuration is copied, and its other flags are kept") {
    CHECK(NativeProject({{"Makefile", "include Makefile.config\n"},
                         {"Makefile.config.example", "F := -O3 -gencode arch=compute_20,code=sm_20\nF += -g\n"}})
              .commands() ==
          Strings{"cp Makefile.config.example Makefile.config", "make F=-O3 -g -gencode=arch=compute_86,code=sm_86"});
}

TEST_CASE("what cannot be overridden is warned of, with its place") {
    if (on_windows) return;
    const NativeProject project(ProjectTexts{
        {"CMakeLists.txt",
         "find_package(CUDA)\nif(APPLE)\n set(F -arch=sm_30)\nelse()\n list(APPEND F "
         "\"-ccbin;/nowhere/gcc-6\")\nendif()\n"
         "cuda_add_executable(k k.cu OPTIONS -arch=sm_89)\nset(CUDA_TOOLKIT_ROOT_DIR /usr/local/cuda-9.0)\n"}});
    const Strings warnings = project.findings(Severity::warning);
    REQUIRE(warnings.size() == 3);
    CHECK(
        warnings[0].starts_with("fixed-architecture: CMakeLists.txt, line 7, builds only for compute capability 8.9"));
    CHECK(
        warnings[1].starts_with("fixed-host-compiler: CMakeLists.txt, line 5, gives nvcc the compiler /nowhere/gcc-6"));
    CHECK(warnings[2].starts_with("hard-coded-cuda: CMakeLists.txt, line 8, looks for CUDA in /usr/local/cuda-9.0"));
    CHECK(NativeProject(
              ProjectTexts{{"CMakeLists.txt",
                            "if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\n set(CMAKE_CUDA_ARCHITECTURES 35)\nendif()\n"}})
              .plan()
              .warnings.empty());
}

TEST_CASE("Bazel gets this GPU, and the selection where it looks") {
    if (on_windows) return;
    CHECK(
        NativeProject(
            {{"MODULE.bazel", "bazel_dep(name = \"rules_cuda\")\ncuda.toolkit(toolkit_path = \"/usr/local/cuda\")\n"},
             {".bazelrc", "build:cuda --@rules_cuda//cuda:archs=compute_89:compute_89,sm_89\n"}})
            .commands() ==
        Strings{
            "(mounted) bazel --batch build //... --config=cuda --@rules_cuda//cuda:archs=compute_86:compute_86,sm_86"});
}

TEST_CASE("a folder that is only searched matters where it exists") {
    if (on_windows) return;
    const NativeProject project(ProjectTexts{{"Makefile", "F += -I/usr/local/cuda/include\n"}});
    CHECK(project.commands() == Strings{"make"});
    make_folders(project.temporary.path() / "root/usr/local/cuda");
    CHECK(project.commands() == Strings{"(mounted) make"});
}

TEST_CASE("a Makefile's include is not followed out of the project") {
    const NativeProject project(ProjectTexts{{"Makefile", "include ../outside.mk\n"}});
    replace_file(project.temporary.path() / "outside.mk", "F = -DSECRET -arch=sm_20\n");
    CHECK(project.commands() == Strings{"make"});
}

}  // namespace cudaenv
