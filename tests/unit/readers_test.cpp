#include "project/readers.hpp"

#include "catch.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

// Each as "line: text".
std::string statements_of(Statement::Kind kind, Reader read, std::string_view bytes) {
    Strings found;
    for (const auto& statement : read(decode_text(bytes), "file")) {
        if (statement.kind == kind) found.push_back(fmt::format("{}: {}", statement.line, statement.requirement.text));
    }
    return join(found, "; ");
}

std::string not_understood(Reader read, std::string_view bytes) {
    return statements_of(Statement::Kind::unreadable, read, bytes);
}

}  // namespace

TEST_CASE("a variable with no value is kept as not understood") {
    CHECK(not_understood(read_pip_file, "numpy\ntorch==2.1.0+${CUDA}") == "2: torch==2.1.0+${CUDA}");
    CHECK(not_understood(read_pip_file, "-i https://bob:secret@host/whl/${V}") == "1: https://****@host/whl/${V}");
    CHECK(not_understood(read_pip_file, "-i https://${TOKEN}@host/whl/cu118").empty());
    CHECK(not_understood(read_dockerfile, "ARG V\nFROM nvidia/cuda:${V}-devel") == "2: nvidia/cuda:$V-devel");
    CHECK(not_understood(read_dockerfile, "ARG V=2.1\nRUN pip install torch==${V##a}") == "2: torch==$V");
    CHECK(not_understood(read_instructions, "conda install pytorch-cuda=$V") == "1: pytorch-cuda=$V");
    CHECK(not_understood(read_cmake_lists, "find_package(CUDA ${LEAST})") == "1: find_package(CUDA ${LEAST})");
}

TEST_CASE("a value of an unknown shape is kept as not understood") {
    CHECK(not_understood(read_toml_project, "[packages]\ntorch = 2.10") == "2: torch");
    CHECK(not_understood(read_toml_project, "[packages]\ntorch = {version = 2}") == "2: torch version 2");
    CHECK(not_understood(read_toml_project, "[packages]\ntorch = {release = '2.1'}") == "2: torch release 2.1");
    CHECK(not_understood(read_toml_project, "[project]\ndependencies = [{name = 'torch'}]") == "2: name torch");
    CHECK(not_understood(read_toml_project, "[tool.uv.sources]\ntorch = {index = 'cu118'}") == "2: index cu118");
    CHECK(not_understood(read_toml_project, "[system-requirements]\ncuda = 11.8") == "2: system-requirements cuda");
    CHECK(not_understood(read_conda_environment, "dependencies:\n- pytorch: 2.1") == "2: pytorch 2.1");
    CHECK(not_understood(read_conda_environment, "dependencies:\n- pip:\n  - torch: 2.1") == "3: torch 2.1");
    CHECK(not_understood(read_conda_environment, "a: &cuda [b]\ndependencies: *cuda") == "2: *cuda");
}

TEST_CASE("what a script works out or passes on is kept as not understood") {
    CHECK(not_understood(read_setup_py, "install_requires=[f'torch=={v}']") == "1: torch=={v}");
    CHECK(not_understood(read_setup_py, "install_requires=[\n'torch==2.1' + build]") == "2: torch==2.1");
    CHECK(not_understood(read_setup_py, "check_requirements('CUDA is missing')").empty());
    CHECK(not_understood(read_pip_file, "--backend=cu118\na --hash=sha256:01") == "1: --backend=cu118");
    CHECK(not_understood(read_dockerfile, "RUN $INSTALLER install torch==2.1") == "1: torch==2.1");
    CHECK(not_understood(read_cmake_lists, "if(A OR CUDA_VERSION LESS 11)\nmessage(FATAL_ERROR)") ==
          "1: if(A OR CUDA_VERSION LESS 11)");
}

TEST_CASE("a build file gives its oldest and its newest GPU") {
    const auto gpus = [](Reader read, std::string_view text) {
        return statements_of(Statement::Kind::architecture, read, text);
    };
    CHECK(gpus(read_cmake_lists, "set(CMAKE_CUDA_ARCHITECTURES\n 100f 75-real\n 86)") == "1: 7.5; 1: 10.0");
    CHECK(gpus(read_cmake_lists, "set(CMAKE_CUDA_ARCHITECTURES native)\nif(CUDA_ARCHITECTURES LESS 70)").empty());
    CHECK(gpus(read_setup_py, "env['TORCH_CUDA_ARCH_LIST'] = '8.6;3.7 9.0+PTX'") == "1: 3.7; 1: 9.0");
    CHECK(gpus(read_setup_py,
               "a = ['arch=compute_80,code=sm_80']\nif version >= 12:\n  b = '-arch=sm_90a'\n"
               "else:\n  b = '-arch=sm_35'\nc = '-arch sm_86'") == "1: 8.0; 6: 8.6");
}

TEST_CASE("a conda environment is read whatever its comments are written in") {
    // GBK, Latin-1, UTF-8, and GBK that is by chance a control character of UTF-8.
    for (const std::string comment : {"\xC4\xA3\xD0\xCD", "f\xFCr", "模型", "\xC2\x85: [", "\xC2\x90", "\xE2\x80\xA8["})
        CHECK(statements_of(Statement::Kind::requirement, read_conda_environment,
                            "# " + comment + "\ndependencies:\n- pytorch=2.1") == "3: pytorch=2.1");
}

}  // namespace cudaenv
