#include "install/installers.hpp"

#include "catch.hpp"
#include "install/installers/payload.hpp"
#include "install/nvidia_source.hpp"
#include "packing.hpp"
#include "platform/files.hpp"
#include "platform/progress.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view signature_in_program = "MZ 7z\xbc\xaf\x27\x1c is looked for by the program that unpacks it";

// Each file holds its own name.
std::string seven_zip(const Strings& names) {
    Entries entries;
    for (const auto& name : names) entries.emplace_back(name, name);
    return pack(entries, archive_write_set_format_7zip);
}

std::string stand_in_installer(const Strings& names) {
    return std::string(signature_in_program) + seven_zip(names);
}

Strings files_in(const Path& root) {
    Strings names;
    walk_tree(root, [&](const Path& file) { names.push_back(file.lexically_relative(root).generic_string()); });
    std::ranges::sort(names);
    return names;
}

struct Installing {
    TemporaryFolder temporary{"test"};
    Path folder = temporary.path();
    Path toolkit = folder / "toolkit";
    Reporter reporter{.warn = [](const Problem&) {}, .start_bar = start_progress};

    Path save(const std::string& name, std::string_view bytes) const {
        Path file = below(folder, name);
        make_folders(file.parent_path());
        replace_file(file, bytes, Durability::cached);
        return file;
    }

    // Returns the error with its details, if any.
    std::string unpack(const Path& installer) const {
        make_folders(folder / "scratch");
        return error_from([&] { unpack_windows_installer({installer}, folder / "scratch", toolkit, reporter); });
    }
};

Strings windows_parts(const std::string& compiler, const std::string& cublas, const std::string& studio) {
    return {compiler + "/bin/nvcc.exe",
            compiler + "/nvvm/bin/cicc.exe",
            compiler + "/include/both.h",
            compiler + "/compiler.nvi",
            cublas + "/bin/cublas.dll",
            cublas + "_dev/include/both.h",
            cublas + "_dev/lib/x64/cublas.lib",
            cublas + "_dev/lib/x64/cublas.nvi",
            studio + "/extras/visual_studio_integration/MSBuildExtensions/CUDA.props",
            "CUDAToolkit/version.txt",
            "Display.Driver/bin/nvcuda.dll",
            "NvContainer/bin/container.exe",
            "nsight_compute/bin/ncu.exe",
            "EULA.txt",
            "setup.exe"};
}

const LegacyDownload& find_download(const std::vector<LegacyDownload>& all, const Version& version,
                                    const std::string& platform) {
    const auto found = std::ranges::find_if(
        all, [&](const LegacyDownload& entry) { return entry.version == version && entry.platform == platform; });
    REQUIRE(found != all.end());
    return *found;
}

}  // namespace

TEST_CASE("a runfile's payload is found from the header of an old or a new makeself") {
    const std::string script =
        GENERATE("#!/bin/sh\nlabel=\"CUDA\"\nfilesizes=\"7\"\ndf | head -n 1\n\toffset=`head -n 6 \"$0\"`\nexit\n",
                 "#!/bin/sh\nlabel=\"CUDA\"\nfilesizes=\"7\"\nskip=\"6\"\noffset=`head -n \"$skip\" \"$0\"`\nexit\n");
    const MakeselfHeader header = parse_makeself_header(script + "\nskip=1\n");
    CHECK(header.label == "CUDA");
    CHECK(header.payload == Payload{script.size(), 7});
    for (std::size_t size = 0; size < script.size(); ++size)
        CHECK_FALSE(parse_makeself_header(script.substr(0, size)).payload);
}

TEST_CASE("a header whose numbers make no sense gives no payload") {
    const char* script = GENERATE("filesizes=\"7\"\nskip=\"0\"\n", "filesizes=\"7\"\nskip=\"1\"\n", "skip=\"1\"\n",
                                  "filesizes=\"7\"\nskip=\"99999999999999999999999\"\n",
                                  "filesizes=\"-7\"\nskip=\"2\"\n", "filesizes=\"7 8\"\nskip=\"2\"\n");
    CHECK_FALSE(parse_makeself_header(script).payload);
}

TEST_CASE("a 7z payload is told from the signature in the program, and from what follows it") {
    const std::string packed = seven_zip({"a"});
    CHECK(find_7z_payload(std::string(signature_in_program) + packed + "a certificate") ==
          Payload{signature_in_program.size(), packed.size()});
    CHECK_FALSE(find_7z_payload(signature_in_program));
    CHECK_FALSE(find_7z_payload(packed.substr(0, 31)));
}

TEST_CASE_METHOD(Installing, "a Windows installer of any era, packed or extracted, gives the toolkit and no driver") {
    const Strings parts = GENERATE(
        windows_parts("compiler", "cublas", "CUDAVisualStudioIntegration"),
        windows_parts("nvcc", "cublas", "CUDAVisualStudioIntegration"),
        windows_parts("cuda_nvcc/nvcc", "libcublas/cublas", "visual_studio_integration/CUDAVisualStudioIntegration"));
    const Path extracted = folder / "extracted";
    for (const auto& name : parts) save("extracted/" + name, name);
    CHECK(is_extracted_windows_installer(extracted));
    CHECK_FALSE(is_extracted_windows_installer(folder));

    CHECK(unpack(GENERATE(true, false) ? extracted : save("cuda_win10-exe", stand_in_installer(parts))).empty());
    CHECK(files_in(toolkit) == Strings{"EULA.txt", "bin/cublas.dll", "bin/nvcc.exe",
                                       "extras/visual_studio_integration/MSBuildExtensions/CUDA.props",
                                       "include/both.h", "lib/x64/cublas.lib", "nvvm/bin/cicc.exe", "version.txt"});
    CHECK(read_file(below(toolkit, "bin/nvcc.exe")) == parts.front());
    CHECK(files_in(extracted).size() == parts.size());
}

TEST_CASE_METHOD(Installing, "a Windows installer that cannot be read names the cause and the way round") {
    std::string bytes = stand_in_installer({"nvcc/bin/nvcc.exe"});
    CHECK(contains(unpack(save("a.exe", signature_in_program)), "network installer"));
    CHECK(contains(unpack(save("b.exe", bytes.substr(0, bytes.size() - 1))), "is cut off: its last"));
    bytes.replace(bytes.size() - 8, 8, "spoilt!!");
    const std::string message = unpack(save("c.exe", bytes));
    CHECK(contains(message, "download it again"));
    CHECK_FALSE(contains(message, "7z x"));
}

TEST_CASE("every listed installer has a checksum, and each download is NVIDIA's and in order") {
    const Knowledge knowledge;
    const auto toolkits = legacy_toolkits(knowledge);
    const auto cudnn = legacy_cudnn(knowledge);
    CHECK(toolkits.size() == knowledge.rows("downloads", "legacy_toolkit").size());
    CHECK(cudnn.size() == knowledge.rows("downloads", "legacy_cudnn").size());
    for (const auto& entry : toolkits) CHECK_FALSE(entry.download.checksum.kind.empty());
    for (const auto& all : {toolkits, cudnn}) {
        CHECK(std::ranges::is_sorted(all, {}, &LegacyDownload::version));
        for (const auto& entry : all) {
            INFO(entry.download.url);
            CHECK(holds(Strings{"developer.nvidia.com", "developer.download.nvidia.com"},
                        before(after(entry.download.url, "https://"), "/")));
            CHECK(contains(entry.download.url, entry.version.first(3).text()));
        }
    }
    CHECK(contains(find_download(toolkits, {9, 2, 148}, "windows-x86_64").download.url, "local_installers2"));
    CHECK(find_download(toolkits, {8, 0, 61}, "windows-x86_64").download.checksum.kind == "md5");
    CHECK(find_download(cudnn, {8, 4, 1, 50}, "linux-x86_64").cuda == Version{11});
    CHECK(find_download(cudnn, {8, 5, 0, 96}, "linux-x86_64").cuda == Version{10, 2});
}

TEST_CASE_METHOD(Installing, "a user's download replaces the built-in one, and a slip in it names the file") {
    const std::string row =
        "[[legacy_toolkit]]\nversion = '10.0.130'\nplatform = 'linux-x86_64'\nurl = 'file:///cuda.run'\n";
    save("mine.toml", row + "md5 = '" + std::string(32, 'A') + "'\n");
    const auto toolkits = legacy_toolkits(Knowledge({folder}));
    CHECK(toolkits.size() == legacy_toolkits(Knowledge()).size());
    CHECK(find_download(toolkits, {10, 0, 130}, "linux-x86_64").download.checksum ==
          Checksum{"md5", std::string(32, 'a')});

    save("mine.toml", row + "sha256 = '../short'\n");
    CHECK(contains(error_from([&] { legacy_toolkits(Knowledge({folder})); }), "mine.toml"));
}

}  // namespace cudaenv
