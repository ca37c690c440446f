#include "cli/installing.hpp"

#include "cli/finding.hpp"
#include "cli/output.hpp"
#include "core/selection.hpp"
#include "install/ways_round.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

Value json_of_package(const Package& package) {
    Value files = Value::list();
    for (const auto& [component, download] : package.parts) {
        files.add(Value::object(
            {{"component", component},
             {"url", download.url},
             {"size", download.likely_size() == 0 ? Value() : Value(static_cast<std::int64_t>(download.likely_size()))},
             {"checksum", text_or_null(download.checksum.text())}}));
    }
    return Value::object({{"version", text_or_null(package.version.text())}, {"files", files}});
}

}  // namespace

bool names_a_file(const std::string& word) {
    // NVIDIA's server gives some of them no dot, or no ending at all.
    const Strings downloads{"*.exe", "*.run", "*-exe", "*-run",  "cuda_*_linux*", "cuda_*_win*", "*.zip",
                            "*.whl", "*.tgz", "*.txz", "*.tar*", "*.deb",         "*.rpm"};
    return Path(word).has_parent_path() || matches_any(downloads, lower(word)) ||
           (is_present(word) && !parse_labelled_version(word, "cuda") && word != "latest");
}

void refuse_library_file(const std::string& word, const std::string& companion) {
    if (!names_a_file(word)) return;
    const std::string command = command_to_add(companion, word);
    if (!is_present(word))
        throw Error(fmt::format("there is no file {} here", word), {by_hand("go to its folder", {command})});
    throw Error(fmt::format("{} is a file, and this command only downloads", word), {by_running(command)});
}

Option profile_option() {
    return {"--profile",
            "PROFILE",
            "a working nvcc; also what frameworks load; or every library and tool",
            {},
            {"minimal", "default", "full"}};
}

Option platform_option(const std::string& help) {
    return {"--platform",
            "PLATFORM",
            help,
            {},
            {"linux-x86_64", "linux-sbsa", "linux-aarch64", "linux-ppc64le", "windows-x86_64"}};
}

Option source_option() {
    return {"--source",
            "SOURCE",
            "NVIDIA's downloads, conda-forge through your conda, or wheels from pip's index; by default CUDAENV_SOURCE",
            {},
            {"nvidia", "conda", "pypi"}};
}

std::vector<Option> toolkit_options() {
    return {profile_option(),
            {.name = "--component",
             .value = "NAME",
             .help = "one more of NVIDIA's components, such as libnpp",
             .repeats = true},
            {"--host-compiler", "", "also get a GCC that the toolkit accepts, from conda-forge"},
            {"--locked", "", "fail unless .cuda-version.lock agrees with the pin"}};
}

std::vector<Option> install_options(std::vector<Option> own) {
    append(own, {source_option(),
                 {"--accept-license", "", "accept NVIDIA's licence without being asked"},
                 {"--allow-unverified", "", "use a file for which no checksum is published, without being asked"},
                 {"--dry-run", "", "show the plan, and stop"},
                 {"--download-only", "DIR", "fill a folder for CUDAENV_MIRROR or PIP_FIND_LINKS, and install nothing",
                  Option::Offer::folders},
                 platform_option("with --dry-run or --download-only: the machine that it is for"),
                 {"--verbose", "", "also show each file, and all that conda, uv and builds print"},
                 json_option()});
    return own;
}

InstallOptions read_install_options(const Context& context, const Arguments& arguments) {
    if (arguments.has("--locked")) refuse_options(arguments, {"--profile", "--component"}, "--locked");
    if (arguments.has("--host-compiler"))
        refuse_options(arguments, {"--download-only", "--platform"}, "--host-compiler");
    InstallOptions options{.source = arguments.get("--source"),
                           .platform = arguments.get("--platform"),
                           .profile = arguments.get("--profile"),
                           .components = arguments.all("--component"),
                           .host_compiler = arguments.has("--host-compiler"),
                           .locked = arguments.has("--locked"),
                           .accepts_licence = arguments.has("--accept-license"),
                           .allows_unverified = arguments.has("--allow-unverified"),
                           .dry_run = arguments.has("--dry-run")};
    if (arguments.has("--download-only"))
        options.mirror = context.surroundings().absolute(arguments.get("--download-only"));
    return options;
}

Value json_of(const InstallReport& report) {
    const auto& [plan, installed, status] = report;
    Value toolkit = json_of_package(plan.toolkit.value_or(Package{installed.value_or(Toolkit()).version}));
    const Value entry = json_of(installed.value_or(Toolkit()));
    for (const auto& key : entry.keys()) {
        if (key != "version") toolkit.set(key, installed ? entry[key] : Value());
    }
    Value patches = Value::list();
    for (const auto& patch : plan.patches)
        patches.add(Value::object({{"number", std::int64_t{patch.number}},
                                   {"url", patch.url},
                                   {"checksum", text_or_null(patch.checksum.text())}}));
    Value packages = Value::list();
    for (const auto& package : plan.conda.packages())
        packages.add(Value::object({{"name", package.name}, {"version", package.version}}));
    Value libraries = Value::list();
    for (const auto& [name, package] : plan.companions)
        libraries.add(json_of_package(package).with({{"name", lower(name)}}));
    const bool has_cudnn = plan.companions.contains(cudnn_name);
    return Value::object({{"toolkit", plan.toolkit || !plan.installer.empty() ? toolkit : Value()},
                          {"cudnn", has_cudnn ? json_of_package(plan.companions.get(cudnn_name)) : Value()},
                          {"libraries", libraries},
                          {"gcc", text_or_null(plan.conda.compiler.value_or(CondaPiece()).version.text())},
                          {"patches", patches},
                          {"packages", packages}});
}

int run_install(Context& context, const Arguments& arguments, const InstallRequest& request) {
    const InstallOptions options = read_install_options(context, arguments);
    find_installed(context, request, options);
    const Reporter reporter = terminal_reporter(arguments.has("--json"), arguments.has("--verbose"));
    const InstallPlan plan = [&] {
        const auto status = reporter.start_status("Planning");
        return plan_install(context, with_options(context, request, options));
    }();
    const InstallReport report = install_with_consent(context, plan, options, reporter);
    if (arguments.has("--json")) print_json(json_of(report));
    return report.status;
}

}  // namespace cudaenv
