#pragma once

#include <functional>

#include "core/catalog.hpp"
#include "explain/scanner.hpp"
#include "util/error.hpp"

namespace cudaenv::explain {

// The machine that the advice is for.
struct LocalMachine {
    Catalog catalog;
    // The newest CUDA that its driver runs, or empty. Asked only when a log needs it.
    std::function<Version()> driver_ceiling;
    // What `doctor` finds. Asked only when that could tell two causes apart.
    std::function<Problems()> own_findings;
};

// Likeliest first; empty when nothing was recognised.
Problems findings_for(const Knowledge& knowledge, const LocalMachine& local, const Evidence& evidence);

// The same for a log in memory, which may hold any bytes.
Problems explain_log(const Knowledge& knowledge, const LocalMachine& local, std::string_view bytes);

// A row that matched, with all that can be reasoned from.
struct ErrorMatch {
    const Knowledge& knowledge;
    const LocalMachine& local;
    const Value& row;
    const std::vector<Fields>& hits;  // at least one
    const Fields& clues;

    // What any hit captured under this name, else the clue; may be empty.
    std::string captured(const std::string& name) const;
};

// The fields for the row's wording, one set for each finding. None when the row turns out not to apply.
using Conclusions = std::vector<Fields>;

// Applies the row's `reason`.
Conclusions reason_about(const ErrorMatch& match);

// Empty when there is none.
std::string field(const Fields& fields, const std::string& name);

}  // namespace cudaenv::explain
