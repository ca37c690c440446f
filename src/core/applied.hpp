#pragma once

#include "core/plan.hpp"

namespace cudaenv {

// Holds the receipt of the applied plan: what was changed, and what was there before.
// It is exported, so that a child can take its parent's selection off again.
inline constexpr const char* receipt_variable = "CUDAENV_APPLIED";

// `variables` must have no plan applied.
void apply_plan(const Plan& plan, Variables& variables);

// Takes back exactly what the receipt records. A value that someone has changed since then stays.
void undo_receipt(std::string_view receipt, Variables& variables);

Variables without_plan(Variables variables);

// The pinned folder that the applied plan came from. A build's children need it, as they start in other folders.
void record_project(const Path& project, Variables& variables);
Path recorded_project(const Variables& variables);

// Whether someone has changed this variable after the plan set it. None if the plan did not.
std::optional<bool> is_edited_since(std::string_view name, const Variables& variables);

// Whether this very plan was the last to be applied. Someone may have edited the variables since.
bool is_applied(const Plan& plan, const Variables& variables);

// The search paths that lack one of the plan's entries.
Strings shortened_paths(const Plan& plan, const Variables& variables);

// Whether the receipt records this text as a value that was set, or as an entry that was added.
bool mentions(std::string_view receipt, const std::string& text);

// The same receipt, but one that is_applied() never accepts, so that a shell puts the plan in front anew.
std::string for_undoing_only(std::string_view receipt);

// The part of a receipt that may be undone more than once: it takes the plan out of a copy that a tool has restored.
std::string for_copies(std::string_view receipt);

// What turns `from` into `to`.
Assignments difference(const Variables& from, const Variables& to);

}  // namespace cudaenv
