#pragma once

#include "core/catalog.hpp"

namespace cudaenv {

// A request that has been met. It has no toolkit under `system`.
struct Selection {
    Request request;
    std::optional<Toolkit> toolkit;
    ByName<Companion> companions;

    // Null when none is selected.
    const Companion* find(std::string_view name) const {
        return companions.contains(name) ? &companions.find(name)->second : nullptr;
    }
    Versions versions() const;
    // Such as "CUDA 10.0.130 with cuDNN 7.6.5".
    std::string title() const;
};

// The toolkits that `spec` stands for, best first.
std::vector<const Toolkit*> matching_toolkits(const Catalog& catalog, const Spec& spec, const Version& locked = {});

// The builds of this companion that can be paired with a toolkit of this version, newest first.
std::vector<const Companion*> fitting_builds(const Catalog& catalog, std::string_view name, const Version& toolkit);

// The other toolkits of its major.minor that the request matches, each with why it lost.
std::map<std::string, std::string> passed_over(const Catalog& catalog, const Selection& selection);

// The line for an error that lists every build of it.
std::string registered_builds(const Catalog& catalog, std::string_view name);

// As it would be after that removal. A toolkit takes what was pasted into it along.
Catalog without(Catalog catalog, const Toolkit& toolkit);
Catalog without(Catalog catalog, const Companion& build);

// Throws when the request cannot be met; it never takes another version.
Selection resolve(const Catalog& catalog, const Request& request);

// The line for an error: "asked for by ...". Empty for a command's own argument.
std::string asked_for_by(const Request& request);

}  // namespace cudaenv
