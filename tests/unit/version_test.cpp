#include "catch.hpp"
#include "knowledge/releases.hpp"

namespace cudaenv {

TEST_CASE("versions order and match by whole fields") {
    CHECK(version("9.2") < version("10.0"));
    CHECK(version("10.2") < version("10.10"));
    CHECK(version("570.26") < version("570.124.06"));
    CHECK(version("10.1.243").starts_with(version("10.1")));
    CHECK_FALSE(version("10.10").starts_with(version("10.1")));
    CHECK_FALSE(version("10").starts_with(version("10.0")));
    CHECK(version("11.8.89").within(version("11.2"), version("11")));
    CHECK_FALSE(version("12.0").within(version("11.2"), version("11")));
}

TEST_CASE("what is not wholly a version is not read as one") {
    const std::string text = GENERATE("", ".", "10.", ".1", "10..1", "1.2.3.4.5.6", "10.x", "-1", "99999999999", "1 2");
    CHECK_FALSE(Version::parse(text));
}

TEST_CASE("a toolkit's numbers lead to its release") {
    const Knowledge knowledge;
    const auto release = [&](const VersionEvidence& evidence) {
        return identify_release(knowledge, evidence).version.text();
    };
    CHECK(release({.nvcc = version("12.4.131")}) == "12.4.1");
    CHECK(release({.cudart = version("12.4.127")}) == "12.4.1");
    CHECK(release({.nvcc = version("13.0.88"), .cudart = version("13.0.96")}) == "13.0.2");
    CHECK(release({.nvcc = version("13.0.88"), .stated = version("13.0.3")}) == "13.0.3");
    CHECK(release({.nvcc = version("12.2.140"), .stated = version("12.2.20230823")}) == "12.2.2");
    CHECK(release({.nvcc = version("11.0.221"), .stated = version("11.0.228")}) == "11.0.3");
    CHECK(release({.nvcc = version("10.1.243"), .stated = version("10.0.130")}) == "10.1.243");
    CHECK(release({.nvcc = version("14.1.55"), .stated = version("14.1.2")}) == "14.1.2");
    CHECK(release({.nvcc = version("14.1.55")}) == "14.1.55");
    CHECK(release({.header = version("9.0")}) == "9.0");
}

}  // namespace cudaenv
