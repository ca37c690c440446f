#include "catch.hpp"
#include "knowledge/compilers.hpp"
#include "knowledge/hardware.hpp"
#include "verify/subject.hpp"
#include "verify/workloads.hpp"

namespace cudaenv {

TEST_CASE("a driver of the same major is enough from CUDA 11 on, and not before") {
    const Knowledge knowledge;
    CHECK(driver_fit(knowledge, {12, 4, 1}, {12, 4}) == DriverFit::full);
    CHECK(driver_fit(knowledge, {8, 0, 61}, {13, 0}) == DriverFit::full);
    CHECK(driver_fit(knowledge, {12, 4, 1}, {12, 2}, {535, 309, 1}) == DriverFit::minor_version);
    CHECK(driver_fit(knowledge, {13, 0, 2}, {12, 2}) == DriverFit::too_old);
    CHECK(driver_fit(knowledge, {10, 2, 89}, {10, 1}) == DriverFit::too_old);
    CHECK(driver_fit(knowledge, {11, 8, 0}, {11, 0}, {450, 51, 6}, linux_system) == DriverFit::too_old);
    CHECK(driver_fit(knowledge, {11, 8, 0}, {11, 0}, {450, 80, 2}, linux_system) == DriverFit::minor_version);
}

TEST_CASE("Linux and Windows each have their own lowest driver") {
    const Knowledge knowledge;
    CHECK(driver_need(knowledge, {10, 0, 130}, linux_system).lowest == version("410.48"));
    CHECK(driver_need(knowledge, {10, 0, 130}, windows_system).lowest == version("411.31"));
    CHECK(driver_need(knowledge, {12, 4, 1}, windows_system).lowest == version("527.41"));
    CHECK(driver_need(knowledge, {12, 4, 1}, windows_system).full == version("551.61"));
}

TEST_CASE("a GPU gets its own machine code, older PTX, or nothing") {
    const Knowledge knowledge;
    const auto best = [&](const Version& toolkit, const Version& gpu) {
        const auto targets = targets_for(knowledge, toolkit, gpu);
        return targets.empty() ? "none" : targets.front();
    };
    CHECK(best({11, 8, 0}, {8, 9}) == "sm_89");
    CHECK(best({11, 7, 1}, {8, 9}) == "compute_86");
    CHECK(best({12, 4, 1}, {12, 0}) == "compute_90");
    CHECK(best({12, 8, 0}, {12, 0}) == "sm_120");
    CHECK(best({13, 0, 2}, {10, 7}) == "compute_103");
    CHECK(best({13, 0, 2}, {7, 0}) == "none");
    CHECK(best({9, 2, 148}, {}) == "sm_70");
}

TEST_CASE("the limits in host_config.h are those that guard an #error") {
    const std::string header =
        "#if (__GRCO_CLANG_COMPILER__ == 1) && ((__clang_major__ < 16) || (__clang_major__ > 17))\n#error a\n#endif\n"
        "#if __GNUC__ >= 4\n#define B\n#endif\n#if __GNUC__ > 13\r\n\r\n#error c\n#endif\n"
        "#if (__clang_major__ >= 19) || (__clang_major__ < 3)\n#error d\n#endif\n"
        "#if _MSC_VER < 1910 || _MSC_VER >= 1950\n#error e\n#endif\n";
    const auto range = [&](CompilerFamily family) {
        const auto found = range_in_host_config(header, family).value();
        return fmt::format("{}-{}", found.oldest, found.newest);
    };
    CHECK(range(CompilerFamily::gcc) == "0-13");
    CHECK(range(CompilerFamily::clang) == "3-18");
    CHECK(range(CompilerFamily::msvc) == "1910-1949");
    CHECK_FALSE(range_in_host_config("", CompilerFamily::gcc));
}

TEST_CASE("the table of compilers tells updates apart, and says when it is unsure") {
    const Knowledge knowledge;
    CHECK(known_compiler_range(knowledge, {11, 4, 0}, CompilerFamily::gcc).value().newest == 10);
    CHECK(known_compiler_range(knowledge, {11, 4, 1}, CompilerFamily::gcc).value().newest == 11);
    CHECK(known_compiler_range(knowledge, {11, 8, 0}, CompilerFamily::msvc).value().doubtful);
    CHECK_FALSE(known_compiler_range(knowledge, {99, 0}, CompilerFamily::gcc));
}

TEST_CASE("cuDNN's version number is read in both of its forms") {
    CHECK(Version::from_cudnn_number(5110) == version("5.1.10"));
    CHECK(Version::from_cudnn_number(8907) == version("8.9.7"));
    CHECK(Version::from_cudnn_number(91002) == version("9.10.2"));
}

TEST_CASE("the result of an earlier run, or none, does not pass for this one") {
    const Workload work = fresh_matrix_product();
    CHECK(describe_difference(work.expected, work.expected).empty());
    CHECK(contains(describe_difference(work.expected, fresh_matrix_product().expected), "wrong"));
    CHECK(describe_difference(work.expected, {}) == "0 numbers came back for 1600");
}

}  // namespace cudaenv
