#include "store/catalog_cache.hpp"

#include "platform/files.hpp"
#include "platform/host.hpp"
#include "store/catalog_file.hpp"

namespace cudaenv {
namespace {

// Each field ends in a NUL, and each entry starts with a field that names its kind.
class FlatReader {
public:
    explicit FlatReader(std::string_view text) : rest_(text) {}

    std::string_view field() {
        const auto end = rest_.find('\0');
        if (end == std::string_view::npos) throw Error("the copy is cut off");
        const auto found = rest_.substr(0, end);
        rest_.remove_prefix(end + 1);
        return found;
    }
    std::string text() { return std::string(field()); }
    Version version() { return Version::leading(field()); }
    bool flag() { return !field().empty(); }

private:
    std::string_view rest_;
};

Path copy_in(const Store& store) {
    return store.selection_cache() / "catalog";
}

std::string flatten(const Catalog& catalog, const std::string& key) {
    Strings fields{key};
    for (const Toolkit& toolkit : catalog.toolkits) {
        // Bound by position, so that a new field does not compile until it is added here.
        const auto& [name, version, nvcc, evidence, root, layout, platform, host_compiler, compiler, in_environment,
                     from_site] = toolkit;
        append(fields, {"toolkit", name, version.text(), nvcc.text(), evidence, root.string(), layout, platform,
                        host_compiler.string(), compiler ? "yes" : "", in_environment ? "yes" : ""});
    }
    for (const auto& [version, cuda, root, folders, platform, from_site] : catalog.cudnn) {
        append(fields, {"cudnn", version.text(), cuda.text(), root.string(), platform, std::to_string(folders.size())});
        append(fields, folders);
    }
    if (const auto& choice = catalog.global)
        append(fields, {"global", choice->toolkit.text, choice->cudnn.text(), to_text(choice->library_path)});
    append(fields, {"end", ""});
    if (std::ranges::any_of(fields, [](const std::string& field) { return contains(field, {"\0", 1}); })) return {};
    return join(fields, {"\0", 1});
}

// Braces evaluate from left to right.
Toolkit flat_toolkit(FlatReader& in) {
    return {in.text(), in.version(), in.version(), in.text(), in.text(),
            in.text(), in.text(),    in.text(),    in.flag(), in.flag()};
}

Cudnn flat_cudnn(FlatReader& in) {
    Cudnn cudnn{.version = in.version(), .cuda = in.version(), .root = in.text(), .platform = in.text()};
    for (auto left = parse_number(in.field()).value_or(0); left > 0; --left) cudnn.folders.push_back(in.text());
    return cudnn;
}

Choice flat_choice(FlatReader& in) {
    Choice choice{Spec::parse(in.field())};
    if (const auto cudnn = in.field(); !cudnn.empty()) choice.cudnn = CudnnSpec::parse(cudnn);
    choice.library_path = parse_library_path(in.field());
    return choice;
}

std::optional<Catalog> read_copy(const Store& store, const std::string& key) {
    try {
        const std::string text = read_file(copy_in(store)).value_or("");
        if (!text.starts_with(key)) return std::nullopt;
        FlatReader in(text);
        Catalog catalog;
        constexpr std::size_t short_entry = 128;
        catalog.toolkits.reserve(text.size() / short_entry);
        in.field();
        auto kind = in.field();
        for (; kind == "toolkit"; kind = in.field()) catalog.toolkits.push_back(flat_toolkit(in));
        for (; kind == "cudnn"; kind = in.field()) catalog.cudnn.push_back(flat_cudnn(in));
        for (; kind == "global"; kind = in.field()) catalog.global = flat_choice(in);
        return kind == "end" ? std::optional(std::move(catalog)) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace

CachedCatalog read_cached_catalog(const Store& store) {
    const auto bytes = read_file(store.registry());
    if (!bytes) return {};
    // An entry that names no platform is this one's, and relative roots follow the store.
    const std::string key = join({CUDAENV_RELEASE, host_platform(), store.root.string(), quick_hash(*bytes), ""}, "\n");
    if (auto copy = read_copy(store, key)) return {std::move(*copy)};
    CachedCatalog read{parse_catalog(*bytes, store)};
    read.renewal = flatten(read.catalog, key);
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
