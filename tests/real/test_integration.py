"""Real build tools and module systems on real toolkits."""
from support import toolkits
from support.machine import need, write

PROJECT = """cmake_minimum_required(VERSION 3.20)
project(saxpy LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_executable(saxpy saxpy.cu)
target_link_libraries(saxpy CUDA::cudart)
"""
SOURCE = """#include <cstdio>
__global__ void saxpy(float a, const float* x, float* y) { y[threadIdx.x] += a * x[threadIdx.x]; }
int main() {
    int runtime = 0;
    cudaRuntimeGetVersion(&runtime);
    std::printf("nvcc %d.%d, runtime %d\\n", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, runtime);
}
"""


def test_exec_each_builds_a_cmake_project_with_each_nvcc(machine, real):
    need("cmake")
    for version in ("12.4", "12.9"):
        machine.run("add", real / f"cuda-{version}")
    write(machine.work / "CMakeLists.txt", PROJECT)
    write(machine.work / "saxpy.cu", SOURCE)
    script = "b=build/$CUDAENV_VERSION; cmake -B $b && cmake --build $b && $b/saxpy"
    output = machine.run("exec", "--each", "12.4,12.9", "--", "sh", "-c", script).stdout
    assert "nvcc 12.4, runtime 12040" in output and "nvcc 12.9, runtime 12090" in output


def test_lmod_loads_and_swaps_the_modulefiles(machine, real, tmp_path):
    modules = tmp_path / "modules"  # Lmod cannot read a Tcl file whose own path holds a space
    toolkits.register(machine, "9.0.176", "10.0.130")
    toolkits.register_cudnn(machine, "7.6.5", "10.0")
    for version in ("9.0", "10.0"):
        write(modules / f"cuda/{version}", machine.run("export", "modulefile", version).stdout)
    script = f"""source "{real}/lmod/lmod/lmod/init/bash"; module use {modules}
        module load cuda/10.0; nvcc; echo "$CUDA_HOME"
        module load cuda/9.0; nvcc; echo "[$CUDNN_PATH]"
        module unload cuda; echo "[$CUDA_HOME] $PATH"
    """
    output = machine.script("bash", script, hook=False).stdout
    assert output == f"10.0.130\n{machine.selected('10.0')['CUDA_HOME']}\n9.0.176\n[]\n[] {machine.env['PATH']}\n"
