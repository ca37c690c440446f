#include "select/context.hpp"

#include "store/catalog_file.hpp"

namespace cudaenv {
namespace {

template <class Entry>
void take_entries(std::vector<Entry>& from, bool from_site, std::vector<Entry>& into) {
    const std::string platform = host_platform();
    into.reserve(into.size() + from.size());
    for (auto& entry : from) {
        entry.from_site = from_site;
        if (entry.platform == platform) into.push_back(std::move(entry));
    }
}

}  // namespace

const Store& Context::store() const {
    if (!store_) store_ = user_store(surroundings_);
    return *store_;
}

std::optional<Store> Context::site() const {
    auto site = site_store(surroundings_);
    return site && site->root != store().root ? site : std::nullopt;
}

const Knowledge& Context::knowledge() const {
    if (!knowledge_) {
        Paths folders{store().knowledge()};
        if (const auto shared = site()) folders.push_back(shared->knowledge());
        knowledge_.emplace(folders);
    }
    return *knowledge_;
}

const Catalog& Context::catalog() const {
    if (catalog_) return *catalog_;
    Catalog own = read_catalog(store());
    Catalog visible{.global = own.global};
    take_entries(own.toolkits, false, visible.toolkits);
    take_entries(own.cudnn, false, visible.cudnn);
    if (const auto shared = site()) {
        Catalog theirs = read_catalog(*shared);
        take_entries(theirs.toolkits, true, visible.toolkits);
        take_entries(theirs.cudnn, true, visible.cudnn);
        site_choice_ = theirs.global;
    }
    return catalog_.emplace(std::move(visible));
}

const std::optional<Choice>& Context::site_choice() const {
    catalog();
    return site_choice_;
}

}  // namespace cudaenv
