#include "core/lock_file.hpp"

#include "util/value.hpp"

namespace cudaenv {
namespace {

// Format 1 is a part of this one, so the same code reads both.
constexpr std::int64_t newest_format = 2;

Version version_from(const Value& value) {
    const auto version = Version::parse(value.as_text());
    if (!version) throw value.mistake("a version such as 12.4.1 is expected");
    return *version;
}

LockFile::Entry read_entry(const Value& row) {
    LockFile::Entry entry{row.text("platform"), row.text("component"), row.text("path"), row.text_or("checksum"),
                          row.number("size")};
    if (!is_valid_name(entry.platform) || !is_valid_name(entry.component))
        throw row.mistake("a platform or component has an odd name");
    if (!is_plain_path(entry.path))
        throw row["path"].mistake("a plain path that starts with /compute/ is expected, not an address");
    if (!entry.checksum.empty() && !is_checksum(before(entry.checksum, ":"), after(entry.checksum, ":"))) {
        throw row["checksum"].mistake("sha256: or md5: and its digits are expected");
    }
    if (entry.size < 0) throw row["size"].mistake("a size cannot be negative");
    return entry;
}

Versions companions_in(const Value& table) {
    Versions versions;
    for (std::size_t at = 0; at < table.keys().size(); ++at) {
        const std::string& key = table.keys()[at];
        if (is_cudnn(key)) versions[cudnn_name] = version_from(table.items()[at]);
        if (!is_fixed_key(key) && key != "profile" && is_valid_name(key))
            versions[key] = version_from(table.items()[at]);
    }
    return versions;
}

Value table_of(const std::string& cuda, const Versions& companions) {
    Value table = Value::object({{"cuda", cuda}});
    for (const auto& [name, version] : companions) table.set(lower(name), version.text());
    return table;
}

}  // namespace

bool is_plain_path(std::string_view path) {
    const Strings parts = split(after(path, "/"), '/');
    return path.starts_with("/compute/") && std::ranges::all_of(parts, is_valid_name);
}

bool is_checksum(std::string_view kind, std::string_view hex) {
    return (kind == "sha256" && is_hexadecimal(hex, 64)) || (kind == "md5" && is_hexadecimal(hex, 32));
}

bool LockFile::agrees_with(const Choice& pin) const {
    const auto is_locked = [&](const auto& pinned) {
        return companions.get(pinned.first).starts_with(pinned.second.first(3));
    };
    // The pin may give nvcc's number in place of the release, so only major and minor can be compared.
    return pin.toolkit == pinned_toolkit && pin.versions() == pinned_companions &&
           toolkit.starts_with(pin.toolkit.version.first(2)) && std::ranges::all_of(pinned_companions, is_locked);
}

bool is_newer_lock(std::string_view bytes) {
    try {
        return parse_toml(bytes, "", OtherScalars::ignored).number("format") > newest_format;
    } catch (const Error&) {
        return false;
    }
}

LockFile parse_lock_file(std::string_view bytes, const std::string& file) {
    const Value document = parse_toml(bytes, file);
    const auto format = document.number("format");
    if (format > newest_format) {
        throw Error(fmt::format("{} has format {}, and this cudaenv reads up to {}", file, format, newest_format),
                    {by_hand("upgrade cudaenv")});
    }
    for (const char* table : {"pin", "release"}) {
        if (!document[table].has("cuda")) throw document.mistake(fmt::format("[{}] has no cuda", table));
    }
    LockFile lock{.pinned_companions = companions_in(document["pin"]),
                  .toolkit = version_from(document["release"]["cuda"]),
                  .companions = companions_in(document["release"]),
                  .profile = document["release"].text_or("profile", "default")};
    lock.pinned_toolkit = document["pin"].text("cuda") == "latest"
                              ? Spec::parse("latest")
                              : Spec::parse(version_from(document["pin"]["cuda"]).text());
    for (const auto& row : document.rows("file")) lock.files.push_back(read_entry(row));
    return lock;
}

std::string format_lock_file(const LockFile& lock) {
    Value files = Value::list();
    for (const auto& entry : lock.files) {
        files.add(Value::object({{"platform", entry.platform},
                                 {"component", entry.component},
                                 {"path", entry.path},
                                 {"checksum", text_or_null(entry.checksum)},
                                 {"size", entry.size}}));
    }
    Value release = table_of(lock.toolkit.text(), lock.companions);
    release.set("profile", lock.profile);
    return "# Written by `cudaenv lock`. Commit it beside .cuda-version.\n" +
           to_toml(Value::object({{"format", newest_format},
                                  {"pin", table_of(lock.pinned_toolkit.text, lock.pinned_companions)},
                                  {"release", release},
                                  {"file", files}}));
}

}  // namespace cudaenv
