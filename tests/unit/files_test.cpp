#include "platform/files.hpp"

#include <thread>

#include "catch.hpp"

namespace cudaenv {
namespace {}  // namespace

TEST_CASE("files work in a long path with a Chinese name") {
    const TemporaryFolder folder("测试");
    const Path deep = folder.path() / std::string(150, 'a') / std::string(150, 'b');
    make_folders(deep);
    replace_file(deep / "文件", "content");
    hard_link_or_copy(deep / "文件", deep / "copy");
    CHECK(list_folder(deep) == Strings{"copy", "文件"});
    CHECK(read_file(deep / "copy") == "content");
    remove_tree(folder.path());
    CHECK_FALSE(is_present(folder.path()));
}

TEST_CASE("a file that another program holds open for a moment is still replaced") {
    const TemporaryFolder folder("测试");
    replace_file(folder.path() / "file", "old");
    std::optional<File> held = File::open(folder.path() / "file");
    const std::jthread scanner([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        held.reset();
    });
    replace_file(folder.path() / "file", "new");
    CHECK(read_file(folder.path() / "file") == "new");
}

TEST_CASE("a lock has one holder, and ends with its file") {
    const TemporaryFolder folder("测试");
    std::optional<File> first = File::open_to_append(folder.path() / "lock");
    File second = File::open_to_append(folder.path() / "lock");
    CHECK(first->try_lock());
    CHECK_FALSE(second.try_lock());
    first.reset();
    CHECK(second.try_lock());
}

}  // namespace cudaenv
