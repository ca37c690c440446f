#include "companions/builds.hpp"

#include "binaries/binary.hpp"
#include "knowledge/libraries.hpp"
#include "machine/driver.hpp"
#include "platform/messages.hpp"

namespace cudaenv {
namespace {

bool is_plausible_cuda(const Version& version) {
    // Rules out other numbers in a name, such as conda's `cuda118`.
    return version[0] >= 6 && version[0] < 60;
}

Version minor_of(const Version& cuda) {
    return cuda.size() >= 2 ? cuda.first(2) : Version();
}

// The old archives of cuDNN lead with their CUDA: cudnn-10.0-linux-x64-v7.6.5.32.tgz.
Version cuda_in_old_name(const CompanionKind& kind, std::string_view name) {
    const auto rest = after(name, "cudnn-");
    const Version version = Version::leading(rest);
    // In cudnn-8.9.7-linux.tgz that number is cuDNN's own.
    const bool is_old_form = version.size() == 2 && !Version::leading(after(rest, "-v")).empty();
    return is_cudnn(kind.name) && is_old_form ? version : Version();
}

Version cuda_in_name(const CompanionKind& kind, std::string_view name) {
    // A toolkit's folder says nothing about a library that someone pasted into it.
    if (!kind.is_named_in(name)) return {};
    const std::string text = lower(name);
    Version best = cuda_in_old_name(kind, text);
    if (!is_plausible_cuda(best)) best = {};
    for (const char* marker : {"cuda", "cuda-", "cuda_", "-cu", "_cu"}) {
        for (auto rest = after(text, marker); !rest.empty(); rest = after(rest, marker)) {
            const Version version = Version::leading(rest).first(2);
            if (is_plausible_cuda(version) && version.size() > best.size()) best = version;
        }
    }
    return best;
}

// From the first of these names of archives, packages and folders that gives one; empty when none does.
Version cuda_in_names(const CompanionKind& kind, const Strings& names) {
    for (const auto& name : names) {
        if (const Version cuda = cuda_in_name(kind, name); !cuda.empty()) return cuda;
    }
    return {};
}

// The first CUDA that follows `marker` in the bytes of a file.
Version cuda_after(const Path& file, const std::string& marker) {
    constexpr std::size_t longest_version = 8;
    Version found;
    read_pieces(File::open(file), marker.size() + longest_version, [&](std::string_view piece) {
        for (auto rest = after(piece, marker); rest.size() >= longest_version && found.empty();
             rest = after(rest, marker)) {
            if (const Version cuda = Version::leading(rest).first(2); is_plausible_cuda(cuda)) found = cuda;
        }
        return found.empty();
    });
    return found;
}

// cuDNN's library has neither sign.
Version cuda_in_library(const Knowledge& knowledge, const CompanionKind& kind, const Path& library) {
    if (!kind.cuda_marker.empty()) return cuda_after(library, kind.cuda_marker);
    for (const auto& name : is_cudnn(kind.name) ? Strings() : read_binary(library).value_or(Binary()).needed) {
        const auto series = identify_library(knowledge, name).value_or(LibraryName()).toolkits;
        if (!series.empty() && series.front()[0] == series.back()[0])
            return series.front().first(series.size() == 1 ? 2 : 1);
    }
    return {};
}

CudaEvidence ask_library(const Context& context, const CompanionKind& kind, const CompanionFiles& files) {
    if (files.library.empty() || kind.cuda_function.empty()) return {{}, "its library does not say"};
    Variables variables = context.variables();
    // Its sub-libraries are found by name, and must not be those of the selected build.
    Strings folders{files.library.parent_path().string()};
    append(folders, to_strings(variables.folders(library_path_variable)));
    variables.set_entries(library_path_variable, folders);
    const ChildAnswer answer =
        ask_task(context.surroundings(), variables, {"number", files.library.string(), kind.cuda_function},
                 std::chrono::seconds(30));
    if (!answer.value) return {{}, "its library could not be asked: " + answer.problem};
    const Version cuda = Version::from_cuda_number(static_cast<std::uint64_t>(answer.value->as_number()));
    if (!is_plausible_cuda(cuda)) return {{}, "its library names no CUDA"};
    return {kind.cuda_key(files.version(), cuda), "its library", minor_of(cuda)};
}

Fix give_them_together(const CompanionKind& kind) {
    return by_hand(
        fmt::format("give the packages together, in one `cudaenv {} add`", is_cudnn(kind.name) ? "cudnn" : "library"));
}

// A line for an error, which names cuDNN's deb or rpm. `cuda` may be empty.
Strings where_headers_are(const CompanionKind& kind, const Version& version, const Version& cuda) {
    if (!is_cudnn(kind.name)) return {};
    const std::string suffix = version[0] < 9 ? "" : "-cuda-" + (cuda.empty() ? "*" : cuda.text());
    std::string packages = fmt::format("libcudnn{0}-dev{1} (as an rpm, libcudnn{0}-devel{1})", version[0], suffix);
    if (version[0] >= 9) packages += fmt::format(", or in later releases libcudnn{}-headers{}", version[0], suffix);
    return {"the headers are in " + packages};
}

Error missing_headers(const CompanionPart& runtime) {
    const CompanionKind& kind = runtime.kind;
    const Version version = runtime.files.library_version;
    return Error(fmt::format("{} holds the libraries of {} {}, but no {} of that version", runtime.source, kind.name,
                             version, kind.header),
                 {give_them_together(kind)},
                 where_headers_are(kind, version, cuda_in_names(kind, runtime.names).first(1)));
}

Error missing_library(const CompanionPart& part) {
    const Version version = part.version();
    const std::string package = fmt::format("the libraries are in the runtime package, libcudnn{}{}", version.first(1),
                                            version[0] < 9 ? "" : "-cuda-*");
    return Error(fmt::format("{} holds a part of {}{}, but no library of that version and CUDA", part.source,
                             part.kind.name, version.empty() ? "" : " " + version.text()),
                 {give_them_together(part.kind)}, is_cudnn(part.kind.name) ? Strings{package} : Strings());
}

// `files` are the runtime's, with what has been joined to it so far.
bool belongs_to(const CompanionPart& extra, const CompanionPart& runtime, const CompanionFiles& files) {
    const Version version = files.version();
    const auto cuda_of = [](const CompanionPart& part) { return cuda_in_names(part.kind, part.names); };
    return extra.kind.name == runtime.kind.name && extra.files.library.empty() && can_agree(extra.version(), version) &&
           can_agree(cuda_of(extra), cuda_of(runtime));
}

// A folder that was pasted into again and again still holds the older libraries.
void drop_other_versions(CompanionFiles& files) {
    std::erase_if(files.places, [&](const auto& item) {
        const std::string name = name_of(item.second);
        const auto number = name.ends_with(".dll") ? after(name, "64_") : after(name, ".so.");
        return !can_agree(Version::leading(number), files.header_version);
    });
}

// Notes the sources that it takes from in `used`.
CompanionPart join_packages(const CompanionPart& runtime, const std::vector<CompanionPart>& parts, Paths& used) {
    CompanionPart whole = runtime;
    add_once(used, runtime.source);
    for (const auto& extra : parts) {
        if (!belongs_to(extra, runtime, whole.files)) continue;
        append(whole.folders, extra.folders);
        whole.files = find_companion_files(whole.kind, whole.folders);
        if (whole.licence.empty()) whole.licence = extra.licence;
        add_once(used, extra.source);
    }
    return whole;
}

void require_whole(const CompanionPart& part) {
    const CompanionFiles& files = part.files;
    if (files.header_version.empty() || !files.places.contains("include/" + part.kind.header))
        throw missing_headers(part);
    if (can_agree(files.header_version, files.library_version)) return;
    throw Error(fmt::format("{} mixes the header of {} {} with the library of {}", part.source, part.kind.name,
                            files.header_version, files.library_version),
                {by_hand("add the archive of the version that you want")});
}

// For a build whose names and library are silent.
Version assume_cuda(const Context& context, const CompanionPart& part, const Version& wanted,
                    const std::string& silence) {
    const Version version = part.files.version();
    const auto known = known_cuda_builds(context.knowledge(), part.kind.name, version);
    const std::string builds =
        fmt::format("{} {} is known to be built for CUDA {}", part.kind.name, version, list_versions(known));
    // It says which nvcc compiled some of its kernels, and one such build has served two majors.
    const Version compiled =
        is_cudnn(part.kind.name)
            ? Version()
            : part.kind.cuda_key(version, cuda_after(part.files.library, "Cuda compilation tools, release "));
    if (wanted.empty() && !compiled.empty()) return compiled;
    if (!can_agree(compiled, wanted))
        warn(fmt::format("taking CUDA {} on trust", wanted), {},
             {fmt::format("{} {} was compiled with CUDA {}", part.kind.name, version, compiled)});
    if (const Version key = part.kind.cuda_key(version, wanted); !key.empty()) {
        if (!known.empty() && !holds(known, key)) warn(fmt::format("taking --cuda {} on trust", wanted), {}, {builds});
        return key;
    }
    if (wanted.empty() && known.size() == 1) return known.front();
    Strings details{"its name does not say, and " + silence};
    if (!known.empty()) details.push_back(builds);
    const Fix fix =
        by_hand(wanted.empty() ? "say which, with --cuda VERSION" : "give --cuda the minor version too, such as 10.0");
    throw Error(
        fmt::format("cannot tell which CUDA the {} {} in {} was built for", part.kind.name, version, part.source),
        {fix}, details);
}

// Of two copies of one build, the fuller stays.
void add_build(std::vector<CompanionBuild>& builds, CompanionBuild build) {
    drop_other_versions(build.files);
    const auto same = std::ranges::find_if(builds, [&](const CompanionBuild& other) {
        return other.entry.is_same_build(build.entry) && can_agree(other.minor, build.minor);
    });
    if (same == builds.end()) {
        builds.push_back(std::move(build));
    } else if (build.files.places.size() > same->files.places.size()) {
        *same = std::move(build);
    }
}

}  // namespace

CudaEvidence read_build_cuda(const Context& context, const CompanionKind& kind, const CompanionFiles& files,
                             const Strings& names) {
    const Version inside =
        files.library.empty() ? Version() : cuda_in_library(context.knowledge(), kind, files.library);
    const Version named_first = cuda_in_names(kind, names);
    if (const Version key = kind.cuda_key(files.version(), inside); !key.empty())
        return {key, "its library",
                minor_of(inside.size() < 2 && named_first.starts_with(inside) ? named_first : inside)};
    for (const auto& name : names) {
        const Version named = cuda_in_name(kind, name);
        const Version key = kind.cuda_key(files.version(), named);
        if (!key.empty()) return {key, "the name " + name, minor_of(named)};
    }
    return ask_library(context, kind, files);
}

Version minor_in_library(const Context& context, const CompanionKind& kind, const CompanionFiles& files) {
    const Version stated = minor_of(cuda_in_library(context.knowledge(), kind, files.library));
    return stated.empty() ? ask_library(context, kind, files).minor : stated;
}

std::vector<CompanionBuild> assemble_builds(const Context& context, const std::vector<CompanionPart>& parts,
                                            const Version& wanted_cuda) {
    std::vector<CompanionBuild> builds;
    Paths used;
    std::map<Path, Error> contradicted;
    for (const auto& runtime : parts) {
        if (runtime.files.library.empty()) continue;
        Paths sources;
        const CompanionPart whole = join_packages(runtime, parts, sources);
        require_whole(whole);
        const auto [cuda, witness, minor] = read_build_cuda(context, whole.kind, whole.files, whole.names);
        const Companion entry{.name = whole.kind.name,
                              .version = whole.files.version(),
                              .cuda = cuda.empty() ? assume_cuda(context, whole, wanted_cuda, witness) : cuda,
                              .platform = host_platform()};
        if (can_agree(entry.cuda, wanted_cuda)) {
            append(used, sources);
            add_build(builds, {entry, whole.files, whole.licence, cuda.empty() ? minor_of(wanted_cuda) : minor});
            continue;
        }
        const Error error(fmt::format("{} holds {}, not for CUDA {}", whole.source, entry.title(), wanted_cuda),
                          {by_hand(fmt::format("leave out --cuda, or download the build for CUDA {}", wanted_cuda)),
                           by_running(Companion{entry.name, entry.version.first(2), wanted_cuda}.command_to("install"),
                                      "to get that one")},
                          {"that is what " + witness + " says"});
        for (const auto& source : sources) contradicted.emplace(source, error);
    }
    for (const auto& part : parts) {
        if (holds(used, part.source)) continue;
        throw contradicted.contains(part.source) ? contradicted.at(part.source) : missing_library(part);
    }
    return builds;
}

}  // namespace cudaenv
