// The `library` commands, and the `cudnn` ones, which are the same for that one library.
#include "cli/installing.hpp"
#include "cli/output.hpp"
#include "cli/removing.hpp"
#include "companions/loading.hpp"
#include "companions/manage.hpp"
#include "core/applied.hpp"
#include "discover/companion_files.hpp"
#include "platform/files.hpp"
#include "workflows/removal.hpp"

namespace cudaenv {
namespace {

// `only` is a library's name, or empty for any.
const char* json_key(const std::string& only) {
    return only.empty() ? "libraries" : "cudnn";
}

void tell_next_step(const Catalog& catalog, const Companion& build) {
    if (std::ranges::any_of(catalog.toolkits, [&](const Toolkit& toolkit) { return build.fits(toolkit.version); })) {
        Choice choice;
        choice.set(lower(build.name), build.version.text());
        tell(fmt::format("to use it: cudaenv use {}{}", build.cuda, choice.flags()));
    } else {
        tell(
            fmt::format("no CUDA {} is registered yet; to register one: cudaenv scan, or cudaenv add DIR", build.cuda));
    }
}

std::string notes_on(const Knowledge& knowledge, const Companion& build) {
    Strings notes;
    if (build.from_site) notes.emplace_back("site");
    if (!build.is_isolated()) notes.emplace_back(build.is_pasted() ? "inside a toolkit" : "in place");
    try {
        if (files_of(knowledge, build).library.empty()) notes.emplace_back("missing: add it again, or remove it");
    } catch (const Error& error) {
        notes.emplace_back(error.what());  // its row has left registry.d
    }
    return join(notes, ", ");
}

// The library that the selection asks for may be the very one that is missing, so only its toolkit is resolved.
Version toolkit_to_serve(const Context& context, const Arguments& arguments) {
    if (arguments.has("--cuda")) return read_version(arguments, "--cuda");
    Request request = find_request(context);
    request.choice = {request.choice.toolkit};
    if (request.choice.toolkit.version.size() >= 2) return request.choice.toolkit.version;
    const Selection selection = resolve(context.catalog(), request);
    if (selection.toolkit) return selection.toolkit->version;
    throw usage_error("no toolkit is selected, so it is not known which build is wanted",
                      "name its CUDA, as in --cuda 10.0");
}

int add_libraries(Context& context, const Arguments& arguments, const std::string& only) {
    Paths sources;
    for (const auto& typed : arguments.all("SOURCE")) {
        if (typed.empty()) throw usage_error("SOURCE is empty", "give the path of an archive or a folder");
        sources.push_back(context.surroundings().absolute(typed));
    }
    const auto kinds =
        only.empty() ? companion_kinds(context.knowledge()) : CompanionKinds{companion_kind(context.knowledge(), only)};
    // In the order of AddedCompanion::Outcome.
    constexpr std::array outcomes{std::pair("added", "added"), std::pair("repaired", "repaired"),
                                  std::pair("unchanged", "already added:")};
    Value builds = Value::list();
    for (const auto& [build, outcome] : add_companions(context, kinds, sources, read_version(arguments, "--cuda"))) {
        const auto& [key, words] = outcomes.at(static_cast<std::size_t>(outcome));
        builds.add(json_of(build).with({{"outcome", key}}));
        if (!arguments.has("--json")) {
            print_line(fmt::format("{} {} in {}", words, build.title(), context.surroundings().shorten(build.root)));
            tell_next_step(context.catalog(), build);
        }
        if (const auto problem = too_new_for_system(context, without_plan(context.variables()), build)) warn(*problem);
    }
    if (arguments.has("--json")) print_json(Value::object({{json_key(only), builds}}));
    return exit_status::done;
}

int list_libraries(const Context& context, const Arguments& arguments, const std::string& only) {
    std::vector<Companion> builds = context.catalog().companions;
    std::erase_if(builds, [&](const Companion& build) { return !only.empty() && !build.is(only); });
    std::ranges::stable_sort(
        builds, {}, [](const Companion& build) { return std::tuple(lower(build.name), build.version, build.cuda); });
    if (arguments.has("--json")) {
        print_json(Value::object({{json_key(only), json_of_builds(builds)}}));
    } else if (builds.empty()) {
        tell(fmt::format("no {} is registered; to add one: {}", only.empty() ? "library" : only,
                         Companion{only}.command_to_add()));
    } else {
        std::vector<Strings> rows{{"library", only.empty() ? "version" : only, "for CUDA", "folder"}};
        for (const auto& build : builds)
            rows.push_back({build.name, build.version.text(), build.cuda.text(),
                            context.surroundings().shorten(build.root), notes_on(context.knowledge(), build)});
        for (auto& row : rows) row.erase(row.begin(), row.begin() + (only.empty() ? 0 : 1));
        print_table(rows);
    }
    return exit_status::done;
}

// An empty version is the newest to install, and any to remove.
int install_library(Context& context, const Arguments& arguments, Companion wanted) {
    wanted.name = companion_kind(context.knowledge(), wanted.name).name;
    const Version cuda = toolkit_to_serve(context, arguments);
    if (cuda.size() == 1 && cuda[0] < 11)
        throw usage_error(fmt::format("each CUDA {}.x has a {} build of its own", cuda, wanted.name),
                          "give its minor too, as in --cuda 10.0");
    return run_install(
        context, arguments,
        {.choice = {Spec::parse(cuda.text()), {{wanted.name, {.version = wanted.version}}}}, .wants_toolkit = false});
}

int remove_library(Context& context, const Arguments& arguments, Companion wanted) {
    wanted.cuda = read_version(arguments, "--cuda");
    const Companion build = companion_to_remove(context.catalog(), wanted);
    confirm_removal(context, build, reporter_for_removal(arguments));
    const auto freed = remove_companion(context, build);
    if (freed) {
        print_line(fmt::format("removed {}, and freed {}", build.title(), human_size(freed->own)));
        tell_of_shared_bytes(context, freed->shared);
    } else if (is_present(build.root)) {
        print_line(
            fmt::format("forgot {}; its files stay in {}", build.title(), context.surroundings().shorten(build.root)));
    } else {
        print_line(fmt::format("forgot {}; its files were already gone", build.title()));
    }
    const auto& standing = context.catalog().global;
    try {
        if (standing && standing->with.contains(build.name)) resolve(context.catalog(), {*standing, Origin::global});
    } catch (const Error& error) {
        warn(fmt::format("your default can no longer be met: {}", error.what()),
             {by_running("cudaenv global " + standing->toolkit.text, "to go on without it")});
    }
    return exit_status::done;
}

// From NAME or NAME=VERSION.
Companion read_library(const Context& context, const std::string& typed) {
    Companion wanted{std::string(trim(before(typed, "=")))};
    const auto is_it = [&](const Companion& build) { return build.is(wanted.name); };
    // A registered build can be removed even when its row has gone.
    const auto known = std::ranges::find_if(context.catalog().companions, is_it);
    wanted.name = known != context.catalog().companions.end() ? known->name
                                                              : companion_kind(context.knowledge(), wanted.name).name;
    if (!contains(typed, "=") || after(typed, "=") == "latest") return wanted;
    const auto version = parse_labelled_version(after(typed, "="), lower(wanted.name));
    if (!version)
        throw usage_error(fmt::format("'{}' is not a version", after(typed, "=")),
                          "write NAME=VERSION, such as nccl=2.22");
    wanted.version = *version;
    return wanted;
}

}  // namespace

std::vector<Command> library_commands() {
    using Offer = Option::Offer;
    const auto cuda = [](const char* help) { return Option{"--cuda", "VERSION", help, Offer::cuda_versions}; };
    const Option for_cuda = cuda("the CUDA that it is for; by default the selected one");
    const Option which_build = cuda("which build, when there are several");
    const std::vector<Option> to_add{
        {.name = "SOURCE",
         .help = "an archive (tgz, txz, tar.xz, zip, deb, rpm, wheel, conda) or an unpacked folder",
         .offer = Offer::files,
         .required = true,
         .repeats = true},
        cuda("the CUDA that it was built for, where its name and library do not say"),
        json_option()};
    const Option library{
        .name = "LIBRARY", .help = "NAME=VERSION, or a name alone for the newest that loads here", .required = true};
    return {
        {"cudnn add", Group::libraries, "unpack cuDNN into a tree of its own",
         on_windows ? "cudaenv cudnn add cudnn-10.0-windows10-x64-v7.6.5.32.zip"
                    : "cudaenv cudnn add cudnn-10.0-linux-x64-v7.6.5.32.tgz",
         to_add, [](Context& context, const Arguments& typed) { return add_libraries(context, typed, cudnn_name); }},
        {"cudnn install", Group::libraries, "download the cuDNN build for the selected toolkit",
         "cudaenv cudnn install 7.6",
         install_options({{"VERSION", "", "by default the newest that supports this GPU"}, for_cuda}),
         [](Context& context, const Arguments& typed) {
             refuse_library_file(typed.get("VERSION"), cudnn_name);
             const Version wanted = typed.get("VERSION") == "latest" ? Version() : read_version(typed, "VERSION");
             return install_library(context, typed, {cudnn_name, wanted});
         }},
        {"cudnn list",
         Group::libraries,
         "show the registered cuDNN builds",
         "cudaenv cudnn list",
         {json_option()},
         [](Context& context, const Arguments& typed) { return list_libraries(context, typed, cudnn_name); }},
        {"cudnn remove",
         Group::libraries,
         "forget a cuDNN, and delete its files if cudaenv unpacked them",
         "cudaenv cudnn remove 7.6.5 --cuda 10.0",
         {{.name = "VERSION", .help = "such as 7.6.5", .offer = Offer::cudnn, .required = true},
          which_build,
          yes_option()},
         [](Context& context, const Arguments& typed) {
             return remove_library(context, typed, {cudnn_name, read_version(typed, "VERSION")});
         }},
        {"library add", Group::libraries, "unpack NCCL, cuTENSOR, TensorRT, cuSPARSELt or cuDNN into a tree of its own",
         "cudaenv library add nccl_2.22.3-1+cuda12.4_x86_64.txz", to_add,
         [](Context& context, const Arguments& typed) { return add_libraries(context, typed, ""); }},
        {"library install", Group::libraries, "download a library's build for the selected toolkit",
         "cudaenv library install nccl=2.22", install_options({library, for_cuda}),
         [](Context& context, const Arguments& typed) {
             refuse_library_file(typed.get("LIBRARY"), "");
             return install_library(context, typed, read_library(context, typed.get("LIBRARY")));
         }},
        {"library list",
         Group::libraries,
         "show the registered builds of every library",
         "cudaenv library list",
         {json_option()},
         [](Context& context, const Arguments& typed) { return list_libraries(context, typed, ""); }},
        {"library remove",
         Group::libraries,
         "forget a library, and delete its files if cudaenv unpacked them",
         "cudaenv library remove nccl=2.22",
         {{.name = "LIBRARY", .help = "NAME or NAME=VERSION", .offer = Offer::companions, .required = true},
          which_build,
          yes_option()},
         [](Context& context, const Arguments& typed) {
             return remove_library(context, typed, read_library(context, typed.get("LIBRARY")));
         }}};
}

}  // namespace cudaenv
