#include "select/context.hpp"

#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "store/catalog_file.hpp"

namespace cudaenv {
namespace {

template <class Entry>
void keep_this_platform(std::vector<Entry>& entries) {
    std::erase_if(entries, [platform = host_platform()](const Entry& entry) { return entry.platform != platform; });
}

template <class Entry>
void add_site_entries(std::vector<Entry>& from, std::vector<Entry>& into) {
    for (auto& entry : from) into.emplace_back(std::move(entry)).from_site = true;
}

Error missing_site(const std::string& cause) {
    return Error(cause,
                 {by_hand("mount it, or ask the administrator"), by_hand("unset CUDAENV_SITE to go on without it")});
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

Path Context::site_behind(const Selection& selection) const {
    const auto shared = site();
    const auto is_the_sites = [](const auto& entry) { return entry.second.from_site; };
    const bool takes_any =
        (selection.toolkit && selection.toolkit->from_site) || std::ranges::any_of(selection.companions, is_the_sites);
    return shared && takes_any ? shared->root : Path();
}

Path Context::site_in_sight() const {
    const auto shared = site();
    return shared && is_file(shared->registry()) ? shared->root : Path();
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
    CachedCatalog own = read_cached_catalog(store());
    cache_renewal_ = std::move(own.renewal);
    if (const auto shared = site()) {
        Catalog theirs = read_cached_catalog(*shared).catalog;
        if (theirs.toolkits.empty() && !is_folder(shared->root))
            throw missing_site(fmt::format("CUDAENV_SITE names {}, which is not there", shared->root));
        if (theirs.toolkits.empty() && list_folder(shared->root).empty())
            warn(fmt::format("CUDAENV_SITE names {}, which is empty; is it mounted?", shared->root));
        add_site_entries(theirs.toolkits, own.catalog.toolkits);
        add_site_entries(theirs.companions, own.catalog.companions);
        site_choice_ = theirs.global;
    }
    keep_this_platform(own.catalog.toolkits);
    keep_this_platform(own.catalog.companions);
    return catalog_.emplace(std::move(own.catalog));
}

void Context::cache_catalog() const {
    if (!cache_renewal_.empty()) renew_catalog_cache(store(), std::exchange(cache_renewal_, {}));
}

const std::optional<Choice>& Context::site_choice() const {
    catalog();
    // A new site is empty too, so this fails only where the site's default would have decided.
    if (const auto shared = site(); shared && !site_choice_ && list_folder(shared->root).empty())
        throw missing_site(fmt::format("the site's default CUDA is not known, since {} is empty", shared->root));
    return site_choice_;
}

}  // namespace cudaenv
