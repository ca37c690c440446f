#include "platform/progress.hpp"

#include "catch.hpp"

namespace cudaenv {

TEST_CASE("a progress line gives bytes, rate and time left, and fits the terminal") {
    const std::string line = progress_line("cudnn.tgz", 100, 400, std::chrono::seconds(25), 80);
    CHECK(line == fmt::format("cudnn.tgz [####............] {} of {}  {}/s  1:15 left", human_size(100),
                              human_size(400), human_size(4)));
    CHECK(progress_line(std::string(200, 'x'), 100, 400, std::chrono::seconds(25), 80).size() == 79);
}

}  // namespace cudaenv
