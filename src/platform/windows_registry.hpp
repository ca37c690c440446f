#pragma once

#include "platform/path.hpp"

namespace cudaenv {

// On other systems the registry is empty, and writing to it is an error.

enum class Hive { user, machine };

struct RegistryValue {
    std::string text;
    bool expands = false;  // REG_EXPAND_SZ: %NAME% stands for a variable

    bool operator==(const RegistryValue&) const = default;
};

// None when it is absent or not text. Nothing is expanded.
std::optional<RegistryValue> read_registry(Hive hive, const std::string& key, const std::string& name);
Strings registry_subkeys(Hive hive, const std::string& key);

// No value deletes it.
void write_user_registry(const std::string& key, const std::string& name, const std::optional<RegistryValue>& value);

// With this process's variables.
std::string expanded(const RegistryValue& value);

// Makes the desktop read the environment again, so that programs started from now on get it.
void broadcast_environment_change();

// It may have been moved, to OneDrive for instance. Empty on other systems.
Path documents_folder();

}  // namespace cudaenv
