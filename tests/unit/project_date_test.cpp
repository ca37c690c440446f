#include "catch.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"
#include "project/project.hpp"

namespace cudaenv {

#ifndef _WIN32
TEST_CASE("a project's date is that of its install files") {
    const TemporaryFolder scratch("date");
    const Path& top = scratch.path();
    Variables variables(Variables::Map{{"PATH", "/usr/bin:/bin"}});
    const auto git = find_program("git", variables);
    REQUIRE(git);
    const auto run_git = [&](const Strings& arguments) {
        REQUIRE(run_captured({*git, arguments, variables}, std::chrono::seconds(60), top).succeeded());
    };
    const auto commit = [&](const std::string& name, const std::string& day) {
        File::create(top / name).write("pip install numpy\n");
        variables.set("GIT_COMMITTER_DATE", day + "T12:00:00Z");
        run_git({"add", name});
        run_git({"-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "-m", "a"});
    };
    const auto date = [&] { return read_project(top, {}, variables).date; };

    run_git({"init"});
    CHECK(date().empty());
    commit("train.py", "2019-01-02");
    CHECK(date() == "2019-01-02");
    commit("README.md", "2020-02-29");
    CHECK(date() == "2020-02-29");
    commit("requirements.txt", "2021-12-31");
    commit("main.py", "2024-01-01");
    CHECK(date() == "2021-12-31");
    CHECK(read_project(top, {}, {}).date.empty());

    // Neither the project's own git, nor what its settings name, is run.
    File::create(top / "git", true).write("#!/bin/sh\ntouch \"$0.ran\"\n");
    for (const char* key : {"core.fsmonitor", "core.pager"}) run_git({"config", key, (top / "git").string()});
    variables.set("PATH", top.string() + ":/usr/bin:/bin");
    variables.set("GIT_DIR", "/nowhere");
    CHECK(date() == "2021-12-31");
    CHECK_FALSE(is_present(top / "git.ran"));
}
#endif

}  // namespace cudaenv
