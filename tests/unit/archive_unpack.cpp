#include <archive.h>
#include <archive_entry.h>

#include <boost/filesystem/operations.hpp>

#include "archive/entry_names.hpp"
#include "archive/unpack.hpp"
#include "catch.hpp"
#include "platform/files.hpp"
#include "platform/progress.hpp"

namespace cudaenv {
namespace {

// Names with their content; content that starts with "->" makes a symbolic link.
using Entries = std::vector<std::pair<std::string, std::string>>;

std::string pack(const Entries& entries, int (*set_format)(archive*) = archive_write_set_format_ustar) {
    std::string packed(65536, '\0');
    std::size_t size = 0;
    archive* writer = archive_write_new();
    set_format(writer);
    archive_write_open_memory(writer, packed.data(), packed.size(), &size);
    for (const auto& [name, content] : entries) {
        const bool is_link = content.starts_with("->");
        archive_entry* entry = archive_entry_new();
        archive_entry_set_pathname(entry, name.c_str());
        archive_entry_set_mode(entry, (is_link ? AE_IFLNK : AE_IFREG) | 0644);
        archive_entry_set_size(entry, is_link ? 0 : static_cast<la_int64_t>(content.size()));
        if (is_link) archive_entry_set_symlink(entry, content.substr(2).c_str());
        archive_write_header(writer, entry);
        if (!is_link) archive_write_data(writer, content.data(), content.size());
        archive_entry_free(entry);
    }
    archive_write_free(writer);
    return packed.substr(0, size);
}

struct Unpacking {
    Path folder = boost::filesystem::temp_directory_path() / random_name();
    Path tree = folder / "tree";

    ~Unpacking() { remove_tree_quietly(folder); }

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

TEST_CASE("a progress line gives bytes, rate and time left, and fits the terminal") {
    const std::string line = progress_line("cudnn.tgz", 100, 400, std::chrono::seconds(25), 80);
    CHECK(line == fmt::format("cudnn.tgz [####............] {} of {}  {}/s  1:15 left", human_size(100),
                              human_size(400), human_size(4)));
    CHECK(progress_line(std::string(200, 'x'), 100, 400, std::chrono::seconds(25), 80).size() == 79);
}

}  // namespace cudaenv
