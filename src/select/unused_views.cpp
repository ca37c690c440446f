#include "select/unused_views.hpp"

#include "platform/files.hpp"
#include "store/catalog_file.hpp"
#include "store/view.hpp"

namespace cudaenv {
namespace {

std::vector<Toolkit> toolkits_of_other_platforms(const Context& context) {
    std::vector<Toolkit> toolkits = read_catalog(context.store()).toolkits;
    if (const auto site = context.site()) {
        for (const auto& toolkit : read_catalog(*site).toolkits) toolkits.emplace_back(toolkit).from_site = true;
    }
    std::erase_if(toolkits, [](const Toolkit& toolkit) { return toolkit.platform == host_platform(); });
    return toolkits;
}

// A view's path ends such as 12.4.1/default, or site@12.4.1/cudnn-8.9.7+nccl-2.22.3.
const Toolkit* registered_toolkit(const Context& context, const Path& view) {
    const auto& toolkits = context.catalog().toolkits;
    const auto found = std::ranges::find(toolkits, view.parent_path(),
                                         [&](const Toolkit& one) { return views_of(context.store(), one); });
    return found == toolkits.end() ? nullptr : &*found;
}

std::string word_for(const Companion& build, const Toolkit& toolkit) {
    return build.fits(toolkit.version) ? fmt::format("{}-{}", lower(build.name), build.version) : "";
}

Strings unregistered_libraries(const Context& context, const Toolkit& toolkit, const Path& view) {
    Strings words = split(name_of(view), '+');
    std::erase_if(
        words, [](const std::string& word) { return word.starts_with("gcc-") || !Version::parse(after(word, "-")); });
    for (const auto& build : context.catalog().companions) std::erase(words, word_for(build, toolkit));
    return words;
}

bool is_known_to_be_unused(const Context& context, const Path& view, const Companion& removed) {
    const auto site = site_of_view(view);
    const bool sees_its_stores = site && (site->empty() || *site == context.site_in_sight());
    const Toolkit* toolkit = registered_toolkit(context, view);
    if (toolkit == nullptr) return sees_its_stores || is_valid_name(name_of(view.parent_path()));
    const Strings lost = unregistered_libraries(context, *toolkit, view);
    return !lost.empty() && (sees_its_stores || holds(lost, word_for(removed, *toolkit)));
}

}  // namespace

Paths unused_views(const Context& context, const Companion& removed) {
    const auto others = toolkits_of_other_platforms(context);
    Paths views = views_in(context.store());
    std::erase_if(views, [&](const Path& view) {
        const auto has_it = [&](const Toolkit& other) { return is_view_of(context.store(), view, other); };
        return std::ranges::any_of(others, has_it) || !is_known_to_be_unused(context, view, removed);
    });
    return views;
}

Paths views_that_need(const Context& context, const Toolkit& toolkit) {
    Paths views = views_in(context.store());
    std::erase_if(views, [&](const Path& view) { return !is_view_of(context.store(), view, toolkit); });
    return views;
}

Paths views_that_need(const Context& context, const Companion& build) {
    Context afterwards = context;
    afterwards.assume(without(context.catalog(), build));
    return unused_views(afterwards, build);
}

Paths unused_memos(const Context& context, const Paths& going_views) {
    Paths memos = memos_in(context.store());
    std::erase_if(memos, [&](const Path& memo) {
        const std::string name = name_of(memo);
        const std::size_t end = name.find('@', name.starts_with("site@") ? 5 : 0);
        if (end == std::string::npos) return true;
        const Path view =
            context.store().views() / name.substr(0, end) / std::string(before(name.substr(end + 1), "@"));
        if (is_folder(view)) return !holds(going_views, view);
        const Toolkit* toolkit = registered_toolkit(context, view);
        return toolkit != nullptr && unregistered_libraries(context, *toolkit, view).empty();
    });
    return memos;
}

Paths memos_in(const Store& store) {
    constexpr std::string_view last_record = "#end,#";
    Paths memos = find_paths(store.selection_cache(), "*");
    std::erase_if(memos, [&](const Path& file) {
        const std::uint64_t size = stamp_of(file).size;
        return is_link(file) || !is_file(file) || is_temporary_name(name_of(file)) || size < last_record.size() ||
               File::open(file).read_at(size - last_record.size(), last_record.size()) != last_record;
    });
    return memos;
}

}  // namespace cudaenv
