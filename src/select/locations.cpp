#include "select/locations.hpp"

#include <thread>

#include "discover/recognise.hpp"
#include "discover/search.hpp"
#include "platform/files.hpp"
#include "select/build_settings.hpp"
#include "store/cached_fields.hpp"
#include "store/shims.hpp"
#include "store/view.hpp"
#include "store/view_plan.hpp"
#include "util/embedded.hpp"

namespace cudaenv {
namespace {

// With cuDNN alone, builds and modulefiles have recorded these names.
std::string view_name(const Selection& selection) {
    const auto& with = selection.request.choice.with;
    const auto word = [&](const std::string& name) {
        const Companion* build = selection.find(name);
        return build != nullptr      ? fmt::format("{}-{}", lower(name), build->version)
               : with.get(name).none ? "no-" + lower(name)
                                     : "default";
    };
    std::string text = word(cudnn_name);
    for (const auto& [name, spec] : with) text += is_cudnn(name) ? "" : "+" + word(name);
    const Version& gcc = selection.request.choice.gcc;
    return gcc.empty() || !this_system.has_unix_builds ? text : text + "+gcc-" + gcc.text();
}

Path memo_file(const Store& store, const Selection& selection, bool as_site_entry) {
    const Strings& architectures = selection.request.choice.architectures;
    const Version& msvc = selection.request.choice.msvc;
    return store.selection_cache() /
           ((as_site_entry ? "site@" : "") + selection.toolkit->name + "@" + view_name(selection) +
            (on_windows && !msvc.empty() ? "@msvc-" + msvc.text() : "") +
            (architectures.empty() ? "" : "@" + quick_hash(join(architectures, ","))));
}

// All that the answer depends on, apart from the files.
Strings identity(const Store& store, const Selection& selection) {
    const Toolkit& toolkit = *selection.toolkit;
    Strings fields{build_id(), store.root.string(), toolkit.root.string(), toolkit.version.text(),
                   toolkit.host_compiler.string()};
    append(fields, selection.request.choice.architectures);
    for (const auto& [name, build] : selection.companions) append(fields, to_strings(folders_of(build)));
    return fields;
}

void location_fields(auto& locations, auto field) {
    field("root", locations.root);
    field("companion", locations.companion_roots);
    field("variable", locations.variables);
    field("main-header", locations.main_headers);
    field("libraries", locations.libraries);
    field("host-compiler", locations.host_compiler);
    field("names-compiler", locations.names_compiler);
    field("compiler", locations.compiler);
    field("headers", locations.headers);
    field("link-folder", locations.link_folders);
    field("cmake-prefix", locations.cmake_prefixes);
    field("package-folder", locations.package_folders);
    field("compiler-guard", locations.compiler_guard);
    field("header-guards", locations.header_guards);
    field("library-guards", locations.library_guards);
    field("cmake-guards", locations.cmake_guards);
}

std::string memo_text(const Path& file) {
    try {
        return read_file(file).value_or("");
    } catch (const Error&) {
        return "";
    }
}

// A memo's records: the identity, the locations, a path and its stamp for each thing watched, and "end".
std::optional<Locations> recall(const Store& store, const Selection& selection, bool as_site_entry) {
    RecordReader memo(memo_text(memo_file(store, selection, as_site_entry)));
    if (!memo.next_is(identity(store, selection))) return std::nullopt;
    Locations locations;
    location_fields(locations, FieldReader(memo.next().value_or(RecordView())));
    auto record = memo.next();
    for (; record && record->size() == 2; record = memo.next()) {
        if (stamp_of(std::string(record->front())).text() != record->back()) return std::nullopt;
    }
    if (!record || record->size() != 1 || record->front() != "end") return std::nullopt;
    return locations;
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
    // The deepest that is there of each: what appears below it changes its stamp.
    for (const auto& place : split(this_system.toolkit_loaded_folders, ' ')) {
        Path folder = below(selection.toolkit->root, place).parent_path();
        while (folder != selection.toolkit->root && !is_folder(folder) && folder.has_relative_path())
            folder = folder.parent_path();
        add_once(watched, folder);
    }
    if (const auto layout = read_layout(selection.toolkit->root, context.knowledge())) {
        for (const auto& folder : layout->companion_folders) add_once(watched, folder);
        append(watched, version_sources(*layout));
    }
    for (const auto& [name, build] : selection.companions) {
        std::ranges::copy_if(folders_of(build), std::back_inserter(watched), is_folder);
        // Writing into a file does not change its folder.
        const CompanionFiles files = files_of(context.knowledge(), build);
        watched.push_back(files.library);
        if (!build.is_pasted()) continue;
        for (const auto& [place, file] : files.places) add_once(watched, file);
    }
    if (this_system.has_unix_builds) append(watched, sources_of_guards(system_root(context.variables())));
    return watched;
}

Layout checked_layout(const Context& context, const Toolkit& toolkit) {
    ToolkitState state = examine_toolkit(toolkit, context.knowledge());
    if (state.health == Health::ok) return std::move(state.layout);
    throw Error(state.problem_of(toolkit), exit_status::failed);
}

CompanionFiles checked_files(const CompanionKind& kind, const Companion& build) {
    CompanionFiles files = find_companion_files(kind, folders_of(build));
    if (auto problem = damage_of(build, files)) throw Error(*problem, exit_status::failed);
    const Inventory inventory = Inventory::recorded_in(build.root);
    for (const auto& place : inventory.overwritten_places()) {
        // A new time alone may come from `touch`, so that is left to `doctor`.
        if (!inventory.has_other_size(place)) continue;
        throw Error(
            fmt::format("{} has been overwritten: {} is another file now", build.title(), below(build.root, place)),
            {by_running(build.command_to_add())});
    }
    return files;
}

// Where the view has yet to be built, the folders that its links would lead to.
Paths library_folders(const Selection& selection, const Layout& layout, const Path& root) {
    Paths folders;
    for (const auto& [name, build] : selection.companions) {
        if (!is_folder(root))
            append(folders, folders_of(build));
        else if (build.is_isolated())
            folders.push_back(build.root / this_system.loaded_folder);
    }
    for (const auto& folder : is_folder(root) ? SourceFolders() : layout.libraries) folders.push_back(folder.path);
    const Path& top = is_folder(root) ? root : layout.root;
    for (const auto& place : split(this_system.toolkit_loaded_folders, ' ')) append(folders, find_paths(top, place));
    return folders;
}

void add_variables(const Selection& selection, const CompanionKind& kind, Locations& locations) {
    const Companion* build = selection.find(kind.name);
    if (build == nullptr && !selection.request.choice.with.get(kind.name).none) return;
    // One that lies in /usr is exposed through the view alone.
    const Path root = build == nullptr ? Path() : build->is_isolated() ? build->root : locations.root;
    if (build != nullptr) locations.companion_roots.push_back(root);
    locations.main_headers.push_back(kind.header);
    Variables named;  // two names may differ only in case, which Windows ignores
    for (const auto& variable : kind.variables) {
        if (named.find(variable)) continue;
        named.set(variable, "");
        const Path folder = contains(variable, "=") ? below(root, std::string(after(variable, "="))) : root;
        locations.variables.emplace_back(before(variable, "="),
                                         build == nullptr ? std::nullopt : std::optional(folder.string()));
    }
}

void add_build_folders(const Path& view, Locations& locations) {
    if (is_folder(view / linking_prefix)) {
        locations.headers = find_paths(view / linking_prefix, "include");
        locations.link_folders = {view / linking_prefix / "lib"};
        locations.cmake_prefixes = {view, view / linking_prefix};
        locations.package_folders = find_paths(view / linking_prefix, "pkgconfig");
        if (is_file(view / compiler_guard)) locations.compiler_guard = view / compiler_guard;
        const auto if_filled = [](const Path& folder) { return list_folder(folder).empty() ? Path() : folder; };
        locations.header_guards = if_filled(view / fallback_guards / "include");
        locations.library_guards = if_filled(view / fallback_guards / "lib");
        if (!if_filled(view / cmake_guards / "lib").empty()) locations.cmake_guards = view / cmake_guards;
    } else {
        locations.headers = find_paths(locations.root, "include");
        append(locations.headers, find_paths(locations.root, "include/cccl"));
        locations.link_folders = find_paths(locations.root, "lib64");
        append(locations.link_folders, find_paths(locations.root, "lib64/stubs"));
        locations.cmake_prefixes = {locations.root};
    }
}

// XLA's and TensorFlow's rules take these in place of a download. They want a `lib`, which only the view has.
// Source: google-ml-infra/rules_ml_toolchain, gpu/nvidia_common_rules.bzl.
void add_bazel_variables(const Selection& selection, const Path& view, Locations& locations) {
    // One that cannot build is only for running programs.
    if (!selection.toolkit->can_build()) return;
    locations.variables.emplace_back(bazel_toolkit_variable, view.string());
    for (const auto& [name, library] : {std::pair("LOCAL_CUDNN_PATH", cudnn_name), {"LOCAL_NCCL_PATH", "NCCL"}}) {
        if (selection.find(library) != nullptr) locations.variables.emplace_back(name, view.string());
        if (selection.request.choice.with.get(library).none) locations.variables.emplace_back(name, std::nullopt);
    }
}

Path view_in(const Store& store, const Selection& selection) {
    return views_of(store, *selection.toolkit) / view_name(selection);
}

// With no store to write to, a site's toolkit has the view that may have been built there.
std::optional<Path> view_in_site(const Context& context, Selection selection) {
    const auto is_the_sites = [](const auto& entry) { return entry.second.from_site; };
    if (!selection.toolkit->from_site || !std::ranges::all_of(selection.companions, is_the_sites)) return std::nullopt;
    selection.toolkit->from_site = false;
    const Path view = view_in(*context.site(), selection);
    return is_folder(view) ? std::optional(view) : std::nullopt;
}

enum class View { write, leave };

Locations work_out(const Context& context, const Selection& selection, View mode) {
    Toolkit toolkit = *selection.toolkit;
    const Layout layout = checked_layout(context, toolkit);
    toolkit.host_compiler = host_compiler_of(context, selection);
    const Assignments for_architectures = architecture_variables(context, selection);
    // Where a view may be a copy of gigabytes, a toolkit serves as it is with what was pasted into it.
    const bool joins_another = std::ranges::any_of(selection.companions, [&](const auto& entry) {
        return this_system.has_symbolic_links || !entry.second.is_pasted() || entry.second.root != toolkit.root;
    });
    bool needs_view =
        !layout.self_contained || joins_another || (this_system.has_unix_builds && !toolkit.host_compiler.empty());
    auto named = selection.request.choice.with;
    named.try_emplace(cudnn_name);
    ShownCompanions shown;
    for (const auto& [name, spec] : named) {
        const CompanionKind kind = companion_kind(context.knowledge(), name);
        const CompanionFiles pasted = find_companion_files(kind, layout.companion_folders);
        needs_view = needs_view || (spec.none && !pasted.empty());
        const Companion* build = selection.find(name);
        shown.push_back({kind, build != nullptr ? checked_files(kind, *build) : spec.none ? CompanionFiles() : pasted});
    }
    Path view = view_in(context.store(), selection);
    try {
        // On Linux every selection has one, for its linking prefix.
        if (mode == View::write && (needs_view || this_system.has_unix_builds)) {
            LinkTree tree = plan_view(toolkit, layout, shown, view, context.knowledge());
            if (this_system.has_unix_builds)
                add_guards(tree, toolkit, layout, system_root(context.variables()), context.knowledge());
            write_view(context.store(), std::move(tree), view, context.site_behind(selection), context.long_copy());
        }
    } catch (const Error&) {
        throw_if_interrupted();
        const auto shared = view_in_site(context, selection);
        if (needs_view && !shared) throw;
        view = shared.value_or(view);
    }
    Locations locations{.root = needs_view ? view : toolkit.root,
                        .variables = for_architectures,
                        .host_compiler = toolkit.host_compiler,
                        .names_compiler = !named_compiler(selection.request.choice).empty(),
                        .compiler = !layout.nvcc.empty()};
    for (const auto& companion : shown) add_variables(selection, companion.kind, locations);
    locations.libraries = library_folders(selection, layout, locations.root);
    if (this_system.has_unix_builds) {
        add_build_folders(view, locations);
        add_bazel_variables(selection, view, locations);
    }
    return locations;
}

void remember(const Context& context, const Selection& selection, const Locations& locations, const Records& stamps) {
    Records memo{identity(context.store(), selection)};
    location_fields(locations, FieldWriter(memo.emplace_back()));
    append(memo, stamps);
    if (locations.names_compiler) append(memo, stamps_of({locations.host_compiler}));
    if (this_system.has_unix_builds) append(memo, stamps_of({view_in(context.store(), selection) / linking_prefix}));
    if (locations.root != selection.toolkit->root) {
        append(memo, stamps_of({locations.root, locations.tools(), locations.root / "include",
                                locations.root / this_system.linked_folder}));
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
    return work_out(context, selection, View::leave);
}

Locations locate(const Context& context, const Selection& selection) {
    if (auto known = recall_from_any_store(context, selection)) return std::move(*known);

    const Records stamps = settled_stamps_of(watched_sources(context, selection));
    Locations locations = work_out(context, selection, View::write);
    try {
        if (const auto layout = read_layout(selection.toolkit->root, context.knowledge()))
            add_shims(context.store(), context.surroundings(), context.knowledge(),
                      shim_names(*layout, context.knowledge()));
        remember(context, selection, locations, stamps);
    } catch (const Error&) {
        return locations;  // in a read-only store a toolkit that needs no view still works
    }
    return locations;
}

}  // namespace cudaenv
