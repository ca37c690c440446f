#pragma once

#include <functional>

#include "core/plan.hpp"
#include "select/request.hpp"

namespace cudaenv {

// A selection that is ready to use: its view exists, and its environment is computed.
struct Activation {
    Selection selection;
    Locations locations;  // empty under `system`
    Plan plan;
    bool library_path = false;
    Path environment_with_cuda;  // the active Python environment, when it is why `auto` came to off

    // The request's choice, with the very toolkit and builds that it came to.
    Choice exact_choice() const;
    // `current` with any earlier selection taken off and this one put on.
    Variables applied_to(const Variables& current) const;
    // The same for `exec`: the selection also becomes the choice of every child.
    Variables pinned_in(const Variables& current) const;
    // The selected toolkit's own program of this name.
    std::optional<Path> tool(const std::string& name) const;
};

// Throws when the request cannot be met, or the toolkit has been moved or changed.
Activation activate(const Context& context, const Request& request);
// What activate() would give, without building a view or writing anything else.
Activation preview_activation(const Context& context, const Selection& selection);

// The error for a tool that the selected toolkit does not have.
Error missing_tool(const Selection& selection, const std::string& name);

// Gives each program of each registered toolkit a shim, and removes the others.
void renew_shims(Context& context);
// Adds them when they are missing or from another release, and takes no lock. False when that fails.
bool renew_shims_if_possible(const Context& context);

// After entries have been added or removed: rereads the catalog, and renews the shims and the views of `toolkits`.
// The store has changed by then, so what fails here is only warned of.
void refresh_derived_files(Context& context, const std::function<bool(const Toolkit&)>& toolkits);

// With no PATH, programs search the system's folders. A PATH of the selection alone would hide those.
Variables with_usual_path(Variables variables);

// `project` is the pinned folder that asked for it, if one did.
Plan plan_for_unmet_selection(const Context& context, const Path& project);

// A file in the system's folders that has the name of one of these libraries of the selection. Unlike GCC, Clang
// searches there before LIBRARY_PATH.
std::optional<Path> rival_in_system(const Locations& locations, const Strings& libraries, const Variables& variables);

}  // namespace cudaenv
