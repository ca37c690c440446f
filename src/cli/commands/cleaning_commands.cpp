#include "cli/command.hpp"
#include "cli/output.hpp"
#include "download/cache.hpp"
#include "workflows/prune.hpp"

namespace cudaenv {
namespace {

int run_cache_clean(Context& context, const Arguments& /*arguments*/) {
    auto [freed, in_use] = clean_download_cache(context.store());
    freed += clean_sync_builds(context.store());
    users_index(context)->forget_all();
    print_line(freed > 0 ? "freed " + human_size(freed) : "there was nothing to free");
    if (in_use > 0) print_line(fmt::format("kept {} that a running download holds", human_size(in_use)));
    return exit_status::done;
}

int prune(Context& context, const Arguments& arguments) {
    const bool dry = arguments.has("--dry-run");
    const auto [views, of_caches, downloads, in_use, all] = prune_store(context, dry);
    if (arguments.has("--json")) {
        print_json(Value::object({{"views", to_strings(views)},
                                  {"download_bytes", static_cast<std::int64_t>(downloads)},
                                  {"bytes", static_cast<std::int64_t>(all)}}));
        return exit_status::done;
    }
    for (const auto& view : views) print_line("view " + context.surroundings().shorten(view));
    if (of_caches > 0) print_line("caches: " + human_size(of_caches));
    if (downloads > 0) print_line("downloads: " + human_size(downloads));
    print_line(all == 0 && views.empty() ? "there was nothing to free"
                                         : (dry ? "would free " : "freed ") + human_size(all));
    if (in_use > 0) print_line(fmt::format("kept {} that a running download may hold", human_size(in_use)));
    return exit_status::done;
}

}  // namespace

std::vector<Command> cleaning_commands() {
    return {{"cache clean",
             Group::toolkits,
             "delete cached downloads, builds and answers of your index; what is installed stays",
             "cudaenv cache clean",
             {},
             run_cache_clean},
            {"prune",
             Group::toolkits,
             "free the views, caches and downloads that nothing refers to",
             "cudaenv prune --dry-run",
             {{"--dry-run", "", "say what would be freed, and stop"}, json_option()},
             prune}};
}

}  // namespace cudaenv
