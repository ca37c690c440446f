#pragma once

#include "select/request.hpp"
#include "verify/report.hpp"

namespace cudaenv {

enum class VerifyDepth { compile_only, run };

// Every stage is in the report, in order. A request that cannot be met is a failed first stage, not an error.
Report verify(const Context& context, Request request, VerifyDepth depth);

}  // namespace cudaenv
