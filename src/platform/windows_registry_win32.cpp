#include "platform/files.hpp"
#include "platform/win32.hpp"
#include "platform/windows_registry.hpp"

namespace cudaenv {
namespace {

HKEY root_of(Hive hive) {
    return hive == Hive::user ? HKEY_CURRENT_USER : HKEY_LOCAL_MACHINE;
}

Error registry_error(const std::string& action, const std::string& key, const std::string& name, LSTATUS status) {
    return Error(fmt::format("cannot {} {}\\{} in the registry: {}", action, key, name,
                             system_message({static_cast<int>(status), std::system_category()})));
}

}  // namespace

std::optional<RegistryValue> read_registry(Hive hive, const std::string& key, const std::string& name) {
    std::wstring text(longest_text, L'\0');
    DWORD type = 0;
    DWORD size = 0;
    LSTATUS status = ERROR_MORE_DATA;
    while (status == ERROR_MORE_DATA) {
        text.resize(std::max<std::size_t>(text.size(), size));
        size = static_cast<DWORD>(text.size() * sizeof(wchar_t));
        status = RegGetValueW(root_of(hive), widen(key).c_str(), widen(name).c_str(), RRF_RT_ANY | RRF_NOEXPAND, &type,
                              text.data(), &size);
    }
    // Taking an unreadable Path for an absent one would lose it at the next write.
    if (status != ERROR_SUCCESS && status != ERROR_FILE_NOT_FOUND && hive == Hive::user)
        throw registry_error("read", key, name, status);
    if (status != ERROR_SUCCESS || (type != REG_SZ && type != REG_EXPAND_SZ)) return std::nullopt;
    return RegistryValue{narrow(text.c_str()), type == REG_EXPAND_SZ};
}

Strings registry_subkeys(Hive hive, const std::string& key) {
    HKEY opened = nullptr;
    if (RegOpenKeyExW(root_of(hive), widen(key).c_str(), 0, KEY_READ, &opened) != ERROR_SUCCESS) return {};
    const std::unique_ptr<std::remove_pointer_t<HKEY>, decltype(&RegCloseKey)> owner(opened, RegCloseKey);
    Strings names;
    std::wstring name(256, L'\0');
    for (DWORD index = 0; RegEnumKeyW(opened, index, name.data(), static_cast<DWORD>(name.size())) == ERROR_SUCCESS;
         ++index) {
        names.push_back(narrow(name.c_str()));
    }
    return names;
}

void write_user_registry(const std::string& key, const std::string& name, const std::optional<RegistryValue>& value) {
    LSTATUS status = ERROR_SUCCESS;
    if (value) {
        const std::wstring text = widen(value->text);
        status = RegSetKeyValueW(HKEY_CURRENT_USER, widen(key).c_str(), widen(name).c_str(),
                                 value->expands ? REG_EXPAND_SZ : REG_SZ, text.c_str(),
                                 static_cast<DWORD>((text.size() + 1) * sizeof(wchar_t)));
    } else {
        status = RegDeleteKeyValueW(HKEY_CURRENT_USER, widen(key).c_str(), widen(name).c_str());
    }
    if (status != ERROR_SUCCESS && status != ERROR_FILE_NOT_FOUND) throw registry_error("write", key, name, status);
}

std::string expanded(const RegistryValue& value) {
    if (!value.expands) return value.text;
    return filled_text(
        [&](wchar_t* text, DWORD size) { return ExpandEnvironmentStringsW(widen(value.text).c_str(), text, size); });
}

void broadcast_environment_change() {
    constexpr UINT patience_ms = 2000;
    SendMessageTimeoutW(HWND_BROADCAST, WM_SETTINGCHANGE, 0, reinterpret_cast<LPARAM>(L"Environment"), SMTO_ABORTIFHUNG,
                        patience_ms, nullptr);
}

Path documents_folder() {
    const auto chosen = read_registry(
        Hive::user, R"(Software\Microsoft\Windows\CurrentVersion\Explorer\User Shell Folders)", "Personal");
    return expanded(chosen.value_or(RegistryValue{R"(%USERPROFILE%\Documents)", true}));
}

}  // namespace cudaenv
