#include "explain/explain.hpp"

#include "catch.hpp"

namespace cudaenv::explain {
namespace {

std::string first_cause(const Problems& findings) {
    return findings.empty() ? "" : findings.front().cause;
}

}  // namespace

TEST_CASE("an error is found wherever the pieces of a long log are cut") {
    const Knowledge knowledge;
    for (std::size_t start : {61400U, 61420U, 61438U, 61440U, 65500U, 65530U}) {
        const std::string log =
            std::string(start, '#') + "libcudart.so.9.0: cannot open shared" + std::string(9000, '#');
        Scanner scanner(knowledge);
        for (std::size_t at = 0; at < log.size(); at += 7) scanner.add(std::string_view(log).substr(at, 7));
        CHECK(contains(first_cause(findings_for(knowledge, {}, scanner.finish())), "CUDA 9.0"));
    }
}

TEST_CASE("a scanner keeps nothing of one log for the next") {
    const Knowledge knowledge;
    Scanner scanner(knowledge);
    scanner.add(std::string(70000, '#') + "CUDA out of memory");
    CHECK_FALSE(scanner.finish().matches.empty());
    scanner.add("all is well");
    CHECK(scanner.finish().matches.empty());
}

TEST_CASE("a message is recognised when the console has wrapped it") {
    CHECK(contains(first_cause(explain_log(Knowledge(), {}, "CUDA driver\r\nversion is insuff\r\nicient")), "too old"));
}

TEST_CASE("this machine's driver is asked only when the log gives no ceiling") {
    const Knowledge knowledge;
    const LocalMachine local{{}, [] { return Version{11, 4}; }};
    const std::string log = "The NVIDIA driver on your system is too old";
    CHECK(contains(first_cause(explain_log(knowledge, local, log)), "machine's driver supports up to CUDA 11.4"));
    CHECK_FALSE(contains(first_cause(explain_log(knowledge, local, log + " (found version 9000)")), "11.4"));
}

TEST_CASE("a single star stays on its line, and two cross it") {
    CHECK(Pattern("first*last", {}).match("first and last", 0));
    CHECK_FALSE(Pattern("first*last", {}).match("first and\nthe last", 0));
    CHECK(Pattern("first**last", {}).match("first and\nthe last", 0));
}

}  // namespace cudaenv::explain
