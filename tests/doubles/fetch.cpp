// Drives the downloader alone, as `install` does.
//   fetch text URL                             prints it, or exits with 3 when there is none
//   fetch files (URL KIND HEX SIZE)...         prints "INDEX SHA256" of each file as it is handed over
//   fetch reject (URL KIND HEX SIZE)...        fails on the first file that is handed over
//   fetch cached (URL KIND HEX SIZE)...        prints the bytes that the cache has of each
#include <mutex>

#include "download/download.hpp"
#include "platform/messages.hpp"
#include "platform/progress.hpp"

namespace cudaenv {
namespace {

int run(const Context& context) {
    const Strings& words = context.surroundings().arguments;
    const std::string& action = words.at(1);
    catch_interrupts();
    if (action == "text") {
        const auto text = fetch_text(context, words.at(2));
        print_raw(text.value_or(""));
        return text ? exit_status::done : exit_status::not_run;
    }
    std::vector<Download> downloads;
    for (std::size_t i = 2; i + 3 < words.size(); i += 4)
        downloads.push_back({words[i], {words[i + 1], words[i + 2]}, parse_number(words[i + 3]).value()});
    if (action == "cached") {
        for (const auto& download : downloads) print_line(std::to_string(cached_bytes(context, download)));
        return exit_status::done;
    }
    std::mutex printing;
    fetch_files(context, downloads, {.say = tell, .start_bar = start_progress},
                [&](std::size_t index, const Path& file) {
                    if (action == "reject") throw Error("rejected " + name_of(file));
                    const std::lock_guard lock(printing);
                    print_line(fmt::format("{} {}", index, checksum_of(file, "sha256")));
                });
    return exit_status::done;
}

}  // namespace
}  // namespace cudaenv

int main(int argc, char** argv) {
    return cudaenv::report_errors([&] { return cudaenv::run(cudaenv::Context(cudaenv::start_process(argc, argv))); });
}
