#pragma once

#include "solve/decide.hpp"

namespace cudaenv {

// A conda file, parted between conda and uv. conda would run pip with no date, and let it replace the framework.
struct CondaFile {
    std::string text;  // for conda, with what keeps the framework working; empty when the file will do as it is
    Strings pip_lines;
    std::size_t pip_line = 0;
};

// `python` is named in it, unless it names one itself.
CondaFile part_conda_file(const Knowledge& knowledge, const Project& project, const Decision& decision,
                          const Path& file, const Version& python);

}  // namespace cudaenv
