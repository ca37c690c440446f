#include "archive/unpack.hpp"
#include "archive/entry_names.hpp"
#include "catch.hpp"
#include "packing.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

struct Unpacking {
    TemporaryFolder temporary{"test"};
    Path folder = temporary.path();
    Path tree = folder / "tree";

    // Returns the error, if any.
    std::string unpack(const std::string& bytes, const UnpackOptions& options = {}, ArchiveSource source = {}) const {
        remove_tree(folder);
        make_folders(folder);
        source.file = folder / "archive";
        File::create(source.file).write(bytes);
        return error_from([&] { unpack_archive(source, tree, options); });
    }
};

}  // namespace

TEST_CASE_METHOD(Unpacking, "an archive is unpacked from the middle of a file") {
    const auto format = GENERATE(&archive_write_set_format_ustar, &archive_write_set_format_zip,
                                 &archive_write_set_format_7zip, &archive_write_set_format_cpio_newc);
    const std::string packed = pack({{"a/b", "content"}}, format);
    CHECK(unpack("#!/bin/sh\n" + packed + "more", {}, {.offset = 10, .size = packed.size()}).empty());
    CHECK(read_file(tree / "a/b") == "content");
    CHECK(contains(unpack(packed, {}, {.offset = 10, .size = packed.size()}), "cut off"));
}

TEST_CASE_METHOD(Unpacking, "the caller renames and skips entries, but not out of the tree") {
    const auto place = [](const std::string& path) {
        return Placement{path == "top/doc" ? Placement::Action::skip : Placement::Action::write, path.substr(4)};
    };
    CHECK(unpack(pack({{"top/doc", "x"}, {"top/tool", "y"}}), {.place = place}).empty());
    CHECK(list_folder(tree) == Strings{"tool"});
    CHECK(contains(unpack(pack({{"top/up", "->../x"}}), {.place = place}), "leads out"));
}

TEST_CASE_METHOD(Unpacking, "without symbolic links, every name still has its content") {
    const Entries entries{{"alias", "->lib"}, {"lib/a", "->b"}, {"lib/b", "->c"}, {"lib/c", "x"}, {"lib/up", "->."}};
    CHECK(unpack(pack(entries), {.symbolic_links = false}).empty());
    CHECK(read_file(tree / "alias/a") == "x");
    walk_tree(tree, [](const Path& path) { CHECK_FALSE(is_link(path)); });
}

TEST_CASE_METHOD(Unpacking, "names that Windows reserves or confuses are refused for it") {
    CHECK(contains(unpack(pack({{"Lib/a", ""}, {"lib/b", ""}}), {.windows_names = true}), "letter case"));
    for (const char* name : {"x/NUL.txt", "com1/x", "ab:stream", "dot.", "space "})
        CHECK(contains(unpack(pack({{name, ""}}), {.windows_names = true}), "reserves"));
    CHECK_FALSE(is_reserved_on_windows("common.h"));
}

TEST_CASE_METHOD(Unpacking, "limits hold for the archive as a whole") {
    const std::string packed = pack({{"a", "12345"}, {"b", "12345"}, {"c", ""}});
    CHECK(contains(unpack(packed, {.limits = {.bytes = 9}}), "limit"));
    CHECK(contains(unpack(packed, {.limits = {.entries = 2}}), "limit of 2 entries"));
    CHECK(unpack(packed, {.limits = {.bytes = 10, .entries = 3}}).empty());
}

}  // namespace cudaenv
