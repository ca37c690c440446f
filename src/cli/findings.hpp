#pragma once

#include "diagnose/finding.hpp"
#include "platform/variables.hpp"

namespace cudaenv {

void print_findings(const Variables& variables, const Findings& findings, bool as_json);

}  // namespace cudaenv
