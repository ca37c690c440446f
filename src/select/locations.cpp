#include "select/locations.hpp"

#include <thread>

#include "discover/recognise.hpp"
#include "platform/files.hpp"
#include "store/shims.hpp"
#include "store/view.hpp"
#include "util/records.hpp"

namespace cudaenv {
namespace {

std::string view_name(const Selection& selection) {
    if (selection.cudnn) return "cudnn-" + selection.cudnn->version.text();
    return selection.request.choice.cudnn.none ? "no-cudnn" : "default";
}

Path memo_file(const Store& store, const Selection& selection, bool as_site_entry) {
    return store.selection_cache() /
           ((as_site_entry ? "site@" : "") + selection.toolkit->name + "@" + view_name(selection));
}

// All that the answer depends on, apart from the files.
Strings identity(const Store& store, const Selection& selection) {
    const Toolkit& toolkit = *selection.toolkit;
    Strings fields{CUDAENV_RELEASE, store.root.string(), toolkit.root.string(), toolkit.version.text(),
                   toolkit.host_compiler.string()};
    if (selection.cudnn) append(fields, to_strings(cudnn_folders(*selection.cudnn)));
    return fields;
}

// A memo's records: the identity, the locations, the library folders, then a path and its stamp for each thing watched.
constexpr std::size_t first_stamp = 3;

std::optional<Locations> recall(const Store& store, const Selection& selection, bool as_site_entry) {
    const Path file = memo_file(store, selection, as_site_entry);
    Records memo;
    try {
        memo = unpack_records(read_file(file).value_or(""));
    } catch (const Error&) {
        return std::nullopt;
    }
    if (memo.size() <= first_stamp || memo.back() != Strings{"end"} || memo[0] != identity(store, selection) ||
        memo[1].size() != 3) {
        return std::nullopt;
    }
    for (std::size_t at = first_stamp; at + 1 < memo.size(); ++at) {
        if (memo[at].size() != 2 || stamp_of(memo[at][0]).text() != memo[at][1]) return std::nullopt;
    }
    return Locations{memo[1][0],
                     memo[1][1],
                     {memo[2].begin(), memo[2].end()},
                     selection.toolkit->host_compiler,
                     !memo[1][2].empty()};
}

Records stamps_of(const Paths& paths) {
    Records stamps;
    for (const auto& path : paths) stamps.push_back({path.string(), stamp_of(path).text()});
    return stamps;
}

// File times advance in ticks, so a second change in the tick of the first would not show. Let that tick pass.
Records settled_stamps_of(const Paths& paths) {
    constexpr auto tick = std::chrono::milliseconds(16);
    Records stamps = stamps_of(paths);
    const auto now = std::chrono::system_clock::now();
    const auto is_recent = [&](const Path& path) { return stamp_of(path).changed > now - tick; };
    if (std::ranges::none_of(paths, is_recent)) return stamps;
    std::this_thread::sleep_for(tick);
    return stamps_of(paths);
}

Paths watched_sources(const Context& context, const Selection& selection) {
    Paths watched = context.knowledge().extra_paths();
    watched.push_back(selection.toolkit->root);
    if (const auto layout = read_layout(selection.toolkit->root, context.knowledge())) {
        for (const auto& folder : layout->cudnn_folders) add_once(watched, folder);
        append(watched, version_sources(*layout));
    }
    if (selection.cudnn) {
        for (const auto& folder : cudnn_folders(*selection.cudnn)) {
            if (is_folder(folder)) watched.push_back(folder);
        }
    }
    return watched;
}

Layout checked_layout(const Context& context, const Toolkit& toolkit) {
    ToolkitState state = examine_toolkit(toolkit, context.knowledge());
    if (state.health == Health::ok) return std::move(state.layout);
    const std::string fix = toolkit.from_site ? "ask whoever keeps CUDAENV_SITE to run `cudaenv scan` there"
                            : state.health == Health::changed
                                ? "cudaenv scan"
                                : fmt::format("cudaenv add NEW-FOLDER, or cudaenv remove {}", toolkit.name);
    throw Error(fmt::format("CUDA {} {}", toolkit.name, state.problem), {"to mend it: " + fix});
}

CudnnFiles checked_cudnn(const Cudnn& cudnn) {
    CudnnFiles files = find_cudnn_files(cudnn_folders(cudnn));
    const std::string fix = cudnn.is_isolated() ? "cudaenv cudnn add ARCHIVE" : "cudaenv scan";
    if (files.library.empty()) {
        throw Error(
            fmt::format("{} is no longer at {}", cudnn.title(), cudnn.root),
            {fmt::format("to mend it: {}, or cudaenv cudnn remove {} --cuda {}", fix, cudnn.version, cudnn.cuda)});
    }
    if (!cudnn.version.starts_with(files.version().first(3))) {
        throw Error(fmt::format("{} has been replaced: {} now holds {}", cudnn.title(), cudnn.root, files.version()),
                    {"to mend it: " + fix});
    }
    return files;
}

Paths library_folders(const Path& root, const std::optional<Cudnn>& cudnn) {
    Paths folders;
    if (cudnn && cudnn->is_isolated()) folders.push_back(cudnn->root / (on_windows ? "bin" : "lib"));
    const Strings places = on_windows ? Strings{"bin", "bin/x64", "extras/CUPTI/lib64", "extras/CUPTI/libx64"}
                                      : Strings{"lib64", "extras/CUPTI/lib64"};
    for (const auto& place : places) append(folders, find_paths(root, place));
    return folders;
}

// Where the links of a view would lead.
Paths folders_behind_view(const Layout& layout, const std::optional<Cudnn>& cudnn) {
    Paths folders = cudnn ? cudnn_folders(*cudnn) : Paths();
    for (const auto& folder : on_windows ? layout.tools : layout.libraries) folders.push_back(folder.path);
    append(folders, library_folders(layout.root, std::nullopt));
    return folders;
}

enum class View { write, leave };

Locations build(const Context& context, const Selection& selection, View view) {
    const Toolkit& toolkit = *selection.toolkit;
    const Layout layout = checked_layout(context, toolkit);
    const CudnnFiles pasted = find_cudnn_files(layout.cudnn_folders);
    const bool hides_pasted = selection.request.choice.cudnn.none && !pasted.empty();

    Locations locations{.root = toolkit.root, .host_compiler = toolkit.host_compiler, .compiler = !layout.nvcc.empty()};
    if (!layout.self_contained || selection.cudnn || hides_pasted || !toolkit.host_compiler.empty()) {
        const CudnnFiles cudnn = selection.cudnn ? checked_cudnn(*selection.cudnn)
                                 : hides_pasted  ? CudnnFiles()
                                                 : pasted;
        locations.root = views_of(context.store(), toolkit) / view_name(selection);
        if (view == View::write) {
            write_view(context.store(), plan_view(layout, cudnn, toolkit.host_compiler, context.knowledge()),
                       locations.root);
        }
    }
    // One that lies in /usr is exposed through the view alone.
    if (selection.cudnn) locations.cudnn_root = selection.cudnn->is_isolated() ? selection.cudnn->root : locations.root;
    locations.libraries = is_folder(locations.root) ? library_folders(locations.root, selection.cudnn)
                                                    : folders_behind_view(layout, selection.cudnn);
    return locations;
}

void remember(const Context& context, const Selection& selection, const Locations& locations, const Records& stamps) {
    Records memo{identity(context.store(), selection),
                 {locations.root.string(), locations.cudnn_root.string(), locations.compiler ? "nvcc" : ""},
                 to_strings(locations.libraries)};
    append(memo, stamps);
    if (locations.root != selection.toolkit->root) {
        append(memo, stamps_of({locations.root, locations.tools(), locations.root / "include",
                                locations.root / (on_windows ? "lib" : "lib64")}));
    }
    memo.push_back({"end"});
    make_folders(context.store().selection_cache());
    replace_file(memo_file(context.store(), selection, selection.toolkit->from_site), pack_records(memo),
                 Durability::cached);
}

std::optional<Locations> recall_from_any_store(const Context& context, const Selection& selection) {
    if (selection.toolkit->from_site) {
        if (auto shared = recall(*context.site(), selection, false)) return shared;
    }
    return recall(context.store(), selection, selection.toolkit->from_site);
}

}  // namespace

Locations preview_locations(const Context& context, const Selection& selection) {
    if (auto known = recall_from_any_store(context, selection)) return std::move(*known);
    return build(context, selection, View::leave);
}

Locations locate(const Context& context, const Selection& selection) {
    const Toolkit& toolkit = *selection.toolkit;
    if (auto known = recall_from_any_store(context, selection)) return std::move(*known);

    const Records stamps = settled_stamps_of(watched_sources(context, selection));
    Locations locations = build(context, selection, View::write);
    try {
        const auto layout = read_layout(toolkit.root, context.knowledge());
        if (layout)
            add_shims(context.store(), context.surroundings(), context.knowledge(),
                      shim_names(*layout, context.knowledge()));
        remember(context, selection, locations, stamps);
    } catch (const Error&) {
        return locations;  // in a read-only store a toolkit that needs no view still works
    }
    return locations;
}

}  // namespace cudaenv
