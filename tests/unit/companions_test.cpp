// A library that no code knows, from one row in registry.d. The toolkit and the library are stand-ins.
#include "catch.hpp"
#include "companions/manage.hpp"
#include "discover/recognise.hpp"
#include "platform/files.hpp"
#include "platform/temporaries.hpp"
#include "select/activation.hpp"
#include "select/request.hpp"
#include "store/transaction.hpp"
#include "toolkits/registration.hpp"

#ifndef _WIN32
namespace cudaenv {
namespace {

void put_file(const Path& file, const std::string& content) {
    make_folders(file.parent_path());
    replace_file(file, content, Durability::cached);
}

Path made_up_download(const Path& folder, const std::string& minor, const std::string& cuda) {
    Path root = folder / fmt::format("zebra-3.{}.0_cuda{}-archive", minor, cuda);
    put_file(root / "include/zebra.h", fmt::format("#define Z_A 3\n#define Z_B {}\n#define Z_C 0\n", minor));
    put_file(root / fmt::format("lib/libzebra.so.3.{}.0", minor), read_file("/bin/sh").value());
    return root;
}

}  // namespace

TEST_CASE("a made-up library is unpacked, paired and selected by the code that serves cuDNN") {
    const TemporaryFolder scratch("companions");
    const Path& top = scratch.path();
    put_file(top / "store/registry.d/zebra.toml", R"([[companion]]
name = "Zebra"
library = "zebra"
header = "zebra.h"
version_macros = ["Z_A", "Z_B", "Z_C"]
variables = ["ZEBRA_ROOT", "ZEBRA_HEADERS=include"]
)");
    put_file(top / "cuda/lib64/libcudart.so.12.4.127", "");
    put_file(top / "cuda/include/zebra.h", "pasted");
    put_file(top / "cudaenv-shim", "");
    Context context({.variables = Variables({{"CUDAENV_ROOT", (top / "store").string()}}),
                     .program = top / "cudaenv",
                     .folder = top});
    {
        Transaction transaction(context.store());
        register_toolkit(transaction.catalog(),
                         recognise_toolkit(read_layout(top / "cuda", Knowledge()).value(), Knowledge()).value());
        transaction.commit();
    }
    add_companions(context, companion_kinds(context.knowledge()),
                   {made_up_download(top, "1", "12"), made_up_download(top, "2", "11")}, {});

    const auto select = [&](const std::string& pin) {
        put_file(top / pin_file_name, pin);
        return activate(context, find_request(context));
    };
    const Variables variables = select("12.4\nzebra=3\n").applied_to({});
    const Path tree = top / "store/libraries/zebra-3.1.0-cuda12";
    CHECK(variables.get("ZEBRA_ROOT") == tree.string());
    CHECK(variables.get("ZEBRA_HEADERS") == (tree / "include").string());
    CHECK(is_same_file(variables.get("CUDA_HOME") + "/include/zebra.h", tree / "include/zebra.h"));
    CHECK(is_file(variables.folders("LD_LIBRARY_PATH").front() / "libzebra.so.3"));
    CHECK(select("12.4\n").selection.companions.empty());
    CHECK_FALSE(is_file(select("12.4\nzebra=none\n").locations.root / "include/zebra.h"));
    CHECK(contains(error_from([&] { select("12.4\nzebra=3.2\n"); }), "Zebra 3.2 for CUDA 12.4 is not registered"));

    for (const char* cuda : {"11", "12"})
        remove_companion(context, companion_to_remove(context.catalog(), {.name = "zebra", .cuda = version(cuda)}));
    CHECK_FALSE(is_present(tree));
}

}  // namespace cudaenv
#endif
