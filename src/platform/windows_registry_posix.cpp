#include "platform/windows_registry.hpp"
#include "util/error.hpp"

namespace cudaenv {

std::optional<RegistryValue> read_registry(Hive /*hive*/, const std::string& /*key*/, const std::string& /*name*/) {
    return std::nullopt;
}

Strings registry_subkeys(Hive /*hive*/, const std::string& /*key*/) {
    return {};
}

void write_user_registry(const std::string& /*key*/, const std::string& /*name*/,
                         const std::optional<RegistryValue>& /*value*/) {
    throw Error("only Windows has a registry");
}

std::string expanded(const RegistryValue& value) {
    return value.text;
}

void broadcast_environment_change() {}

Path documents_folder() {
    return {};
}

}  // namespace cudaenv
