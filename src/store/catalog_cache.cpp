#include "store/catalog_cache.hpp"

#include "platform/files.hpp"
#include "platform/host.hpp"
#include "store/cached_fields.hpp"
#include "store/catalog_file.hpp"
#include "util/embedded.hpp"

namespace cudaenv {
namespace {

void toolkit_fields(auto& toolkit, auto field) {
    field("name", toolkit.name);
    field("version", toolkit.version);
    field("nvcc", toolkit.nvcc_version);
    field("evidence", toolkit.evidence);
    field("root", toolkit.root);
    field("layout", toolkit.layout);
    field("platform", toolkit.platform);
    field("host-compiler", toolkit.host_compiler);
    field("compiler", toolkit.compiler);
    field("headers", toolkit.headers);
    field("math-libraries", toolkit.math_libraries);
    field("in-environment", toolkit.in_environment);
}

void companion_fields(auto& build, auto field) {
    field("name", build.name);
    field("version", build.version);
    field("cuda", build.cuda);
    field("root", build.root);
    field("folder", build.folders);
    field("platform", build.platform);
}

Path copy_in(const Store& store) {
    return store.selection_cache() / "catalog";
}

// The key, then records whose first field names their kind, then "end".
std::string pack_catalog(const Catalog& catalog, const Strings& key) {
    Records records{key};
    for (const auto& toolkit : catalog.toolkits)
        toolkit_fields(toolkit, FieldWriter(records.emplace_back(Strings{"toolkit"})));
    for (const auto& build : catalog.companions)
        companion_fields(build, FieldWriter(records.emplace_back(Strings{"companion"})));
    if (catalog.global) {
        records.push_back({"global", "cuda", catalog.global->toolkit.text});
        for (const auto& [name, value] : catalog.global->settings()) records.push_back({"global", name, value});
    }
    records.push_back({"end"});
    return pack_records(records);
}

std::optional<Catalog> read_copy(const Store& store, const Strings& key) {
    try {
        RecordReader records(read_file(copy_in(store)).value_or(""));
        if (!records.next_is(key)) return std::nullopt;
        Catalog catalog;
        for (auto record = records.next(); record && !record->empty(); record = records.next()) {
            const std::string_view kind = record->front();
            const RecordView fields = record->subspan(1);
            if (kind == "end") return catalog;
            if (kind == "toolkit") toolkit_fields(catalog.toolkits.emplace_back(), FieldReader(fields));
            if (kind == "companion") companion_fields(catalog.companions.emplace_back(), FieldReader(fields));
            if (kind != "global" || fields.size() != 2) continue;
            if (!catalog.global) catalog.global.emplace();
            catalog.global->set(std::string(fields[0]), std::string(fields[1]));
        }
        return std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace

CachedCatalog read_cached_catalog(const Store& store) {
    const auto bytes = read_registry_file(store);
    if (!bytes) return {};
    // An entry that names no platform is this one's, and relative roots follow the store.
    const Strings key{build_id(), host_platform(), store.root.string(), quick_hash(*bytes)};
    if (auto copy = read_copy(store, key)) return {std::move(*copy)};
    CachedCatalog read{parse_catalog(*bytes, store)};
    read.renewal = pack_catalog(read.catalog, key);
    return read;
}

void renew_catalog_cache(const Store& store, std::string_view renewal) {
    if (renewal.empty()) return;
    try {
        make_folders(store.selection_cache());
        replace_file(copy_in(store), renewal, Durability::cached);
    } catch (const Error&) {
        return;
    }
}

}  // namespace cudaenv
