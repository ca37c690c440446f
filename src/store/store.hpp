#pragma once

#include "core/catalog.hpp"
#include "platform/host.hpp"

namespace cudaenv {

// One home may serve x86 and Arm nodes, so some folders differ by processor.
inline std::string for_this_processor(const std::string& name) {
    return host_architecture() == "x86_64" ? name : name + "-" + host_architecture();
}

// The folders of one store: the user's, or the site's.
struct Store {
    Path root;

    Path registry() const { return root / "registry.toml"; }
    Path knowledge() const { return root / "registry.d"; }
    Path toolkits() const { return root / "toolkits"; }
    Path trees_of(std::string_view companion) const { return root / (is_cudnn(companion) ? "cudnn" : "libraries"); }
    Paths tree_folders() const { return {toolkits(), trees_of(cudnn_name), trees_of("")}; }
    Path staging() const { return root / "staging"; }
    Path copies() const { return root / "copies"; }
    Path set_aside() const { return root / "set-aside"; }
    Path noted() const { return root / "noted-folders"; }
    Path cache() const { return root / "cache"; }
    Path shims() const { return root / for_this_processor("shims"); }
    Path views() const { return root / for_this_processor("views"); }
    Path compilers() const { return root / for_this_processor("compilers"); }
    Path download_locks() const { return cache() / "download-locks"; }
    Path index_cache() const { return cache() / "index"; }
    Path sync_cache() const { return cache() / "sync"; }
    Path sync_builds(const std::string& mark) const { return sync_cache() / ("build-" + mark); }
    Path own_uv() const { return root / for_this_processor("uv"); }
    Path selection_cache() const { return cache() / for_this_processor("selections"); }
};

Store user_store(const Surroundings& surroundings);
std::optional<Store> site_store(const Surroundings& surroundings);

// Refuses a path that cannot stand in a search path or in a shell's variable.
void require_usable_path(const Path& path);

}  // namespace cudaenv
