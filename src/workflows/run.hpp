#pragma once

#include "platform/process.hpp"
#include "select/activation.hpp"
#include "select/request.hpp"
#include "util/reporter.hpp"

namespace cudaenv {

// The command as a shell under this selection would run it.
Launch launch_under(const Context& context, const Activation& activation, const Strings& command);

struct Matrix {
    std::string toolkits;  // "all", or a list such as 12.4,12.9
    Overrides overrides;
    Strings command;
    bool captures_output = false;
};

struct MatrixRow {
    Selection selection;
    int status = 0;
    std::chrono::milliseconds time{};
    std::string output;
    std::optional<Problem> failure;  // why it could not be started
};

// Runs the command under each toolkit in turn.
std::vector<MatrixRow> run_matrix(const Context& context, const Matrix& matrix, const Reporter& reporter);

// Oldest first. Throws when there is none.
std::vector<Toolkit> every_toolkit(const Context& context);

}  // namespace cudaenv
