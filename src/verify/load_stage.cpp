#include "binaries/binary.hpp"
#include "companions/loading.hpp"
#include "platform/files.hpp"
#include "verify/subject.hpp"

namespace cudaenv {
namespace {

constexpr std::chrono::seconds load_limit{60};

Error wrong_file(const Subject& subject, const Path& loaded, const std::string& selected) {
    if (!this_system.has_symbolic_links && is_within(real_path(loaded), real_path(subject.context.store().views()))) {
        return Error(fmt::format("{} is no longer a copy of the selected {}", loaded, selected),
                     {by_hand("delete that file, and run `cudaenv repair`")});
    }
    return Error(
        fmt::format("{} loads, which is not the file of the selected {}", loaded, selected),
        {by_hand(on_windows
                     ? "delete that copy: Windows looks in its own folders before PATH"
                     : "take it out of LD_PRELOAD, and any -rpath out of NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS; "
                       "else the selected copy is incomplete or for another processor")});
}

// A view is made of links, or on Windows of copies.
bool is_selected_file(const Subject& subject, const Path& loaded, const Path& original) {
    if (is_same_file(loaded, original)) return true;
    const bool in_view = is_within(real_path(loaded), real_path(subject.activation.locations.root));
    return in_view && is_file(original) && has_same_content(loaded, original);
}

std::string require_toolkit_file(const Subject& subject, const Path& loaded) {
    for (const auto& folder : subject.layout.libraries) {
        const Path original = folder.path / loaded.filename();
        if (is_selected_file(subject, loaded, original)) return real_path(original).string();
    }
    throw wrong_file(subject, loaded, "toolkit");
}

Value ask_library(const Subject& subject, const Strings& task) {
    const ChildAnswer answer = subject.ask(task, load_limit);
    if (answer.value) return *answer.value;
    throw Error(fmt::format("{} does not load: {}", task.at(1), answer.problem),
                {by_hand("install the library that is named as missing or damaged")});
}

// What the program that nvcc built says of itself.
struct ProbeFacts {
    Paths runtimes;
    bool runtime_from_driver = false;
    Version runtime_header;
    Version cudnn_header;
};

// From CUDA 13 on, a program for Windows may get its runtime from the driver.
bool takes_runtime_from_driver(const Subject& subject, const Path& program, const std::string& output) {
    constexpr const char* name = "nvcudart_hybrid";
    return subject.toolkit.version[0] >= 13 &&
           (contains(lower(output), name) || contains(read_file(program).value_or(""), name));
}

ProbeFacts ask_probe(const Subject& subject, const Path& program) {
    const Finished finished = subject.run(program, {}, load_limit);
    if (!finished.succeeded()) {
        throw Error("the program that nvcc built does not start: " + describe_failure(finished),
                    {by_hand(finished.status == exit_status::not_executable
                                 ? "set TMPDIR to a folder from which programs may run"
                                 : "install the library that is named as missing or damaged")});
    }
    ProbeFacts facts;
    for (const auto& line : split_lines(finished.output)) {
        const std::string value(after(line, " "));
        if (line.starts_with("runtime-header "))
            facts.runtime_header = Version::from_cuda_number(parse_number(value).value_or(0));
        if (line.starts_with("cudnn-header ")) facts.cudnn_header = Version::leading(value);
        if (line.starts_with("library ") && matches_any({"libcudart.so*", "cudart64_*.dll"}, lower(name_of(value)))) {
            facts.runtimes.emplace_back(value);
        }
    }
    // It is loaded at the first call, which this run does not make; with no driver, it is not there at all.
    facts.runtime_from_driver = facts.runtimes.empty() && takes_runtime_from_driver(subject, program, finished.output);
    if (facts.runtimes.empty() && !facts.runtime_from_driver) {
        throw Error("the program that nvcc built loaded no CUDA runtime",
                    {by_hand("take -cudart out of NVCC_APPEND_FLAGS for this check")});
    }
    if (facts.runtime_header != subject.cuda) {
        throw Error(fmt::format("nvcc compiled against the headers of CUDA {}", facts.runtime_header),
                    {by_hand("take the other toolkit's include folder out of NVCC_PREPEND_FLAGS and CPATH")});
    }
    return facts;
}

std::string check_cudnn(const Subject& subject, const Version& compiled_header) {
    const CompanionFiles& files = subject.cudnn;
    const std::string get_again = fmt::format("add a whole cuDNN for CUDA {}: cudaenv cudnn add ARCHIVE", subject.cuda);
    if (files.library.empty()) throw Error("cuDNN's library is missing", {by_hand(get_again)});

    const Value answer = ask_library(subject, {"cudnn", subject.cudnn_library()});
    const Path loaded = answer.text("file");
    if (!is_selected_file(subject, loaded, files.library)) throw wrong_file(subject, loaded, "cuDNN");

    const Version version = Version::from_cudnn_number(static_cast<std::uint64_t>(answer.number("version")));
    const Version header = first_known({compiled_header, files.header_version});
    if (!header.empty() && header != version) {
        const bool foreign = header != files.header_version;
        throw Error(
            fmt::format("cuDNN's header is {}, but its library {} is {}", header, files.library, version),
            {by_hand(foreign ? "take the other cudnn.h out of the include folders that nvcc is given" : get_again)});
    }
    if (const auto number = answer.number("cuda"); number > 0) {
        const Version built_for = Version::from_cuda_number(static_cast<std::uint64_t>(number));
        if (!subject.toolkit.version.starts_with(cudnn_kind().cuda_key(version, built_for))) {
            throw Error(fmt::format("cuDNN {} ({}) was built for CUDA {}", version, files.library, built_for),
                        {by_hand(get_again)});
        }
    }
    return fmt::format("cuDNN {} ({}{})", version, files.library, header.empty() ? "" : "; its header agrees");
}

// Returns the file that loads.
std::string load_cublas(const Subject& subject, const std::string& name) {
    Strings files = ask_library(subject, {"locate", name}).texts("files");
    // From 10.1 on it loads a second library, which must not be another toolkit's.
    const ChildAnswer both = subject.ask({"locate", name, replace_all(name, "cublas", "cublasLt")}, load_limit);
    if (both.value) files = both.value->texts("files");
    for (auto& file : files) file = require_toolkit_file(subject, file);
    return files.front();
}

// Each library packs its three numbers in one of these two ways.
bool is_number_of(std::int64_t number, const Version& version) {
    const std::int64_t rest = version[1] * 100 + version[2];
    return number == std::int64_t{version[0]} * 10000 + rest || number == std::int64_t{version[0]} * 1000 + rest;
}

// None when it needs the driver, and there is none.
std::optional<std::string> check_companion(const Subject& subject, const Companion& build) {
    const CompanionKind kind = companion_kind(subject.knowledge, build.name);
    const CompanionFiles files = files_of(subject.knowledge, build);
    if (auto problem = too_new_for_system(subject.context, subject.variables, build))
        throw Error(*problem, exit_status::failed);
    if (const Strings lacking = lacking_in_toolkit(subject.knowledge, build, subject.layout); !lacking.empty()) {
        throw Error(fmt::format("{} needs {}, which this toolkit lacks", build.title(), join(lacking, ", ")),
                    {by_running(fmt::format("cudaenv install {} --profile default", subject.cuda))});
    }
    const Binary binary = read_binary(files.library).value_or(Binary());
    if (holds(binary.needed, this_system.driver_library) &&
        locate_library(subject.context, subject.variables, this_system.driver_library).empty())
        return std::nullopt;
    const Value answer =
        ask_library(subject, {"version", binary.soname.empty() ? name_of(files.library) : binary.soname,
                              kind.version_function, kind.version_call});
    if (!is_selected_file(subject, answer.text("file"), files.library))
        throw wrong_file(subject, answer.text("file"), build.name);
    if (!answer.has("version")) return fmt::format("{} {} ({})", build.name, build.version, files.library);
    if (!is_number_of(answer.number("version"), files.header_version)) {
        throw Error(fmt::format("the header of {} is {}, but its library {} says {}", build.name, files.header_version,
                                files.library, answer.number("version")),
                    {Fix{.commands = {build.command_to("remove"), build.command_to_add()}}});
    }
    return fmt::format("{} {} ({}; its header agrees)", build.name, build.version, files.library);
}

}  // namespace

void check_loading(const Subject& subject, const Build& build, Report& report) {
    ProbeFacts facts;
    Strings checked;
    if (!build.program.empty()) {
        facts = ask_probe(subject, build.program);
    } else {
        checked.push_back(require_toolkit_file(subject, build.nvrtc));
        if (const auto cudart = subject.library("cudart")) {
            facts.runtimes.emplace_back(ask_library(subject, {"locate", name_of(*cudart)}).texts("files").at(0));
        }
    }
    for (const auto& runtime : facts.runtimes) checked.push_back(require_toolkit_file(subject, runtime));
    if (facts.runtime_from_driver) checked.emplace_back("the runtime comes from the driver");
    if (subject.has_cudnn()) checked.push_back(check_cudnn(subject, facts.cudnn_header));
    report.pass(stage_name::load, join(checked, ", "));
}

void check_libraries(const Subject& subject, Report& report) {
    Strings details;
    Fixes fixes;
    bool has_loaded_all = true;
    for (const auto& [name, build] : subject.activation.selection.companions) {
        try {
            if (is_cudnn(name)) continue;
            const auto loaded = check_companion(subject, build);
            details.push_back(loaded.value_or(build.title() + " cannot load without NVIDIA's driver"));
            has_loaded_all = has_loaded_all && loaded;
        } catch (const Error& error) {
            throw_if_interrupted();
            details.push_back(error.problem().summary());
            append(fixes,
                   error.problem().fixes.empty() ? Fixes{by_running(build.command_to_add())} : error.problem().fixes);
        }
    }
    if (!fixes.empty()) return report.fail(stage_name::libraries, {join(details, "; "), fixes});
    if (details.empty()) return report.skip(stage_name::libraries, "no other library is selected");
    has_loaded_all ? report.pass(stage_name::libraries, join(details, "; "))
                   : report.skip(stage_name::libraries, join(details, "; "));
}

void check_cublas(const Subject& subject, Report& report) {
    const auto cublas = subject.library("cublas");
    const Fixes get_it{by_running(fmt::format("cudaenv install {}", subject.cuda))};
    const auto has_header = [](const SourceFolder& folder) { return is_file(folder.path / "cublas_v2.h"); };
    if (!cublas && std::ranges::any_of(subject.layout.headers, has_header))
        return report.fail(stage_name::cublas, {"this toolkit has the header of cuBLAS, but not its library", get_it});
    if (!cublas) return report.skip(stage_name::cublas, "this toolkit has no cuBLAS, which frameworks need", get_it);
    std::string file;
    if (!report.attempt(stage_name::cublas, [&] { file = load_cublas(subject, name_of(*cublas)); })) return;
    if (subject.gpus.empty()) return report.skip(stage_name::cublas, file + " loads, but no GPU has run it");
    run_cublas(subject, name_of(*cublas), report);
}

}  // namespace cudaenv
