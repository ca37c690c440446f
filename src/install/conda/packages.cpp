#include "install/conda/packages.hpp"

#include "platform/host.hpp"

namespace cudaenv::conda {

const Value& toolkit_row(const Knowledge& knowledge, const Version& cuda) {
    for (const auto& row : knowledge.rows("conda", "conda_toolkit")) {
        if (cuda.empty() ? !row.has("to") : row_covers(row, cuda)) return row;
    }
    throw Error(fmt::format("no conda-forge package is known for CUDA {}", cuda), {"to mend it: use --source nvidia"});
}

const Value& cudnn_row(const Knowledge& knowledge) {
    return knowledge.rows("conda", "conda_cudnn").front();
}

const Value& host_compiler_row(const Knowledge& knowledge) {
    for (const auto& row : knowledge.rows("conda", "conda_host_compiler")) {
        if (row.text("platform") == host_platform()) return row;
    }
    throw Error(fmt::format("conda-forge has no host compiler for nvcc on {}", host_platform()),
                {on_windows ? "to mend it: leave out --host-compiler, and install Visual Studio's C++ Build Tools"
                            : "to mend it: leave out --host-compiler, and install the system's g++"});
}

}  // namespace cudaenv::conda
