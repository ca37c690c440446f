#include "core/pin.hpp"

#include "catch.hpp"

namespace cudaenv {
namespace {

std::string utf16(std::string_view ascii, bool big_endian) {
    std::string bytes;
    for (const char c : ascii) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
    return bytes;
}

}  // namespace

TEST_CASE("a pin reads the same however it was saved or typed") {
    const std::string plain = "10.0\r\ncudnn=7.6\r\nlibrary-path=off\r\n";
    const std::string bytes =
        GENERATE_COPY(as<std::string>(), plain, "\xEF\xBB\xBF" + plain, "\xFF\xFE" + utf16(plain, false),
                      "\xFE\xFF" + utf16(plain, true), utf16(plain, false), "10.0\rcudnn=7.6\rlibrary-path=off",
                      "# caf\xE9\n" + plain, "# why\n\n  v10.0  \n CuDNN = 7.6 # too\n\tLibrary_Path=OFF",
                      "\"10.0\" \r\n\"cudnn=7.6\" \r\nlibrary-path='off'", "CUDA 10.0\ncudnn=v7.6\nlibrary-path=off",
                      "cudnn=7.6\nlibrary-path=off\ncuda=10.0", "cuda-１０.０\ncudnn＝7.6\nlibrary-path=“off”");
    const Pin pin = parse_pin(bytes, "pin");
    CHECK(format_pin(pin.choice) == "10.0\ncudnn=7.6\nlibrary-path=off\n");
    CHECK(pin.warnings.empty());
}

TEST_CASE("an unknown key is only warned of") {
    const Pin pin = parse_pin("12.4\nnccl=2\n", "pin");
    CHECK(pin.choice.toolkit.text == "12.4");
    CHECK(pin.warnings == Strings{"pin, line 2: unknown key 'nccl' is ignored"});
}

TEST_CASE("a pin that is no choice is refused with its line") {
    const auto error = [](const char* text) { return error_from([&] { parse_pin(text, "pin"); }); };
    CHECK(contains(error("# nothing\n"), "names no CUDA version"));
    CHECK(contains(error("\n../../usr/bin\n"), "pin, line 2"));
    CHECK(contains(error("$(reboot)"), "is not a CUDA version"));
    CHECK(contains(error("10.0\n10.1\n"), "line 2: cuda is given a second time"));
    CHECK(contains(error("10.0\ncudnn=seven\n"), "'seven' is not a cuDNN version"));
    CHECK(contains(error("\x1b[2J"), "\\x1b[2J"));
}

TEST_CASE("writing a pin keeps the comments and uses one line where it can") {
    CHECK(format_pin({Spec::parse("CUDA 12.4")}) == "12.4\n");
    CHECK(format_pin({Spec::parse("12.4")}, "# for torch\n11.8\ncudnn=8\nnccl=2\n") == "# for torch\n12.4\nnccl=2\n");
    CHECK(format_pin({Spec::parse("12.4")}, "# caf\xE9\n11.8\n") == "# caf\xE9\n12.4\n");
}

}  // namespace cudaenv
