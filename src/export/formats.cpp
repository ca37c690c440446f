#include "export/formats.hpp"

#include <boost/nowide/utf/convert.hpp>

#include "install/nvidia_source.hpp"
#include "knowledge/companions.hpp"
#include "platform/files.hpp"
#include "select/request.hpp"

namespace cudaenv {
namespace {

// Always ASCII, since Lmod may read the file as Latin-1.
std::string quote_for_tcl(std::string_view text) {
    std::string word = "\"";
    for (const char16_t unit : boost::nowide::utf::convert_string<char16_t>(text.data(), text.data() + text.size())) {
        const std::string plain(1, static_cast<char>(unit));
        if (unit > '~') {
            word += fmt::format("\\u{:04x}", static_cast<unsigned>(unit));
        } else {
            word += contains("\\\"$[]{}", plain) ? "\\" + plain : plain;
        }
    }
    return word + '"';
}

// A module cannot put back another CUDA that it took off CPATH, so it goes in front of it there. A compiler would
// ignore that entry if the other two variables named it too.
std::string lines_for_headers(const Paths& headers) {
    return fmt::format(R"(set headers {}
set rival 0
if {{[info exists env(CPATH)]}} {{
    foreach folder [split $env(CPATH) :] {{
        if {{[file exists $folder/cuda_runtime.h] || [file exists $folder/cudnn.h]}} {{set rival 1}}
    }}
}}
if {{$rival}} {{prepend-path CPATH $headers}}
if {{!$rival || [module-info mode remove]}} {{
    prepend-path C_INCLUDE_PATH $headers
    prepend-path CPLUS_INCLUDE_PATH $headers
}}
)",
                       quote_for_tcl(join(to_strings(headers), ":")));
}

constexpr const char* dockerfile =
    R"(# Written by `cudaenv export dockerfile`. With cudaenv's Linux tarball in {context}:
#   docker build --build-arg ACCEPT_NVIDIA_LICENSE=yes .
FROM {image}
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates g++ make && rm -rf /var/lib/apt/lists/*

ADD {package}.tar.gz /opt/
ENV PATH=/opt/{package}/bin:$PATH CUDAENV_ROOT=/opt/cudaenv

ARG ACCEPT_NVIDIA_LICENSE
ARG CUDAENV_MIRROR
WORKDIR /work
{copy}RUN cudaenv install {wanted} $(test "$ACCEPT_NVIDIA_LICENSE" = yes && echo --accept-license) \
    && cudaenv global {choice} && cudaenv cache clean

ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility
SHELL ["cudaenv", "exec", "--", "/bin/sh", "-c"]
ENTRYPOINT ["cudaenv", "exec", "--"]
CMD ["/bin/bash"]
)";

// A name or `latest` means something only on this machine.
Version version_to_install(const Context& context, const Request& request) {
    const Spec& spec = request.choice.toolkit;
    if (spec.kind == Spec::Kind::version) return spec.version;
    if (spec.kind == Spec::Kind::system)
        throw Error("no CUDA is selected",
                    {by_running("cudaenv local VERSION"), by_running("cudaenv export dockerfile VERSION")});
    return resolve(context.catalog(), request).toolkit->version;
}

std::string image_for(const Knowledge& knowledge, const Version& cuda) {
    for (const auto& row : knowledge.rows("systems", "images")) {
        if (row_covers(row, cuda)) return row.text("name");
    }
    throw Error(fmt::format("no base image is known for CUDA {}", cuda), {}, {"cudaenv installs CUDA 8.0 and later"});
}

// Readers disagree on every escape, and some expand ${...} even in single quotes, so only quotes are used.
std::string quote_for_dotenv(const std::string& name, const std::string& value) {
    const auto lacks = [&](const char* characters) { return value.find_first_of(characters) == std::string::npos; };
    const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || contains("/._-+:,@", {&c, 1}); };
    if (std::ranges::all_of(value, is_plain)) return value;
    if (std::ranges::none_of(value, is_control) && !contains(value, "${")) {
        if (lacks("'") && !contains(value, "\\\\") && !value.ends_with('\\')) return "'" + value + "'";
        if (lacks("\"\\$`")) return '"' + value + '"';
    }
    throw Error(fmt::format("{} cannot be written in a .env file so that every reader gets it right", name),
                {by_hand("start the editor with `cudaenv exec -- EDITOR` instead")}, {"its value: " + value});
}

File runner_file(const Variables& variables, const char* name) {
    if (!variables.get(name).empty()) return File::open_to_append(variables.get(name));
    throw Error(fmt::format("{} is not set, so this is not a step of GitHub Actions", name),
                {by_running("cudaenv env --shell bash", "to see the change")});
}

// The runner cannot unset a variable, so such a one is made empty.
std::string github_assignment(const std::string& name, const std::string& value) {
    if (value.find_first_of("\r\n") == std::string::npos) return fmt::format("{}={}\n", name, value);
    return fmt::format("{0}<<{1}\n{2}\n{1}\n", name, random_name(), value);
}

}  // namespace

std::string format_modulefile(const Activation& activation) {
    const Selection& selection = activation.selection;
    if (!selection.toolkit)
        throw Error("no CUDA is selected", {by_hand("name one, as in `cudaenv export modulefile 12.4`")});
    // Others will load it, so nothing of this shell's may go into it.
    const Choice choice = activation.exact_choice();
    const PlanOptions options{.library_path = choice.library_path != LibraryPath::off};
    Plan plan = plan_environment(activation.locations, options, {});
    // For those who load cudaenv too: its hook then agrees with the module, whatever the folder pins.
    Variables chosen;
    set_shell_choice(choice, chosen);
    plan.values.insert(plan.values.end(), chosen.all().begin(), chosen.all().end());

    std::string text =
        fmt::format("#%Module1.0\n# Written by `cudaenv export modulefile`.\nmodule-whatis {}\nconflict cuda\n\n",
                    quote_for_tcl(selection.title()));
    for (const auto& [name, value] : plan.values)
        text += value ? fmt::format("setenv {} {}\n", name, quote_for_tcl(*value)) : fmt::format("unsetenv {}\n", name);
    for (const auto& [name, entries] : plan.prefixes) {
        if (!is_header_variable(name))
            text += fmt::format("prepend-path {} {}\n", name, quote_for_tcl(join(entries, {&list_separator, 1})));
    }
    return activation.locations.headers.empty() ? text : text + lines_for_headers(activation.locations.headers);
}

std::string format_dockerfile(const Context& context, const Request& request) {
    const Choice& choice = request.choice;
    const Version cuda = version_to_install(context, request);
    const bool locked = !request.locked_toolkit.empty();
    Choice to_install = choice;
    to_install.library_path = LibraryPath::automatic;
    to_install.architectures.clear();
    std::string preparation;
    for (const auto& [name, version] : choice.versions()) {
        if (NvidiaSource(context).publishes(name)) continue;
        preparation += fmt::format(
            "# {} has no manifest. Add micromamba to the image for conda-forge's build, or COPY a download and\n# RUN "
            "cudaenv library add FILE --cuda {} here.\n",
            companion_kind(context.knowledge(), name).name, cuda);
    }
    if (!choice.gcc.empty())
        preparation +=
            fmt::format("# For GCC {0}, install g++-{0} here, or add micromamba to the image.\n", choice.gcc);
    // A major alone installs its newest release.
    const Version newest = locked ? request.locked_toolkit : cuda.size() == 1 ? Version{cuda[0], 99} : cuda;
    return fmt::format(fmt::runtime(dockerfile), fmt::arg("image", image_for(context.knowledge(), newest)),
                       fmt::arg("package", "cudaenv-" CUDAENV_RELEASE "-linux-x86_64"),
                       fmt::arg("context", locked ? "the folder of .cuda-version" : "this folder"),
                       fmt::arg("copy", preparation + (locked ? "COPY .cuda-version .cuda-version.lock ./\n" : "")),
                       fmt::arg("wanted", locked ? "--locked" : cuda.text() + to_install.flags()),
                       fmt::arg("choice", cuda.text() + choice.flags()));
}

std::string format_dotenv(const Assignments& changes) {
    std::string text;
    for (const auto& [name, value] : changes)
        text += fmt::format("{}={}\n", name, quote_for_dotenv(name, value.value_or("")));
    return text;
}

void write_github_files(const Variables& variables, const Plan& plan, const Assignments& changes) {
    File values = runner_file(variables, "GITHUB_ENV");
    File path = runner_file(variables, "GITHUB_PATH");
    for (const auto& [name, value] : changes) {
        if (!same_ignoring_case(name, "PATH")) values.write(github_assignment(name, value.value_or("")));
    }
    for (const auto& [name, entries] : plan.prefixes) {
        if (name != "PATH") continue;
        // Each line goes in front of the one before.
        std::for_each(entries.rbegin(), entries.rend(), [&](const std::string& entry) { path.write(entry + "\n"); });
    }
}

}  // namespace cudaenv
