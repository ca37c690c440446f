#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/removing.hpp"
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

Value json_of_unused(const std::vector<Unused>& unused) {
    Value list = Value::list();
    for (const auto& one : unused) {
        list.add(Value::object({{"kind", one.kind},
                                {"title", one.title},
                                {"root", one.root.string()},
                                {"bytes", static_cast<std::int64_t>(one.size.own)},
                                {"shared_bytes", static_cast<std::int64_t>(one.size.shared)},
                                {"command", one.command}}));
    }
    return list;
}

void print_unused(const Context& context, const std::vector<Unused>& unused) {
    if (unused.empty()) return;
    print_line("Neither your default nor a project that cudaenv knows uses these. To remove one:");
    std::vector<Strings> rows;
    std::uint64_t shared = 0;
    for (const auto& one : unused) {
        const std::string linked = one.size.shared == 0 ? "" : " + " + human_size(one.size.shared);
        rows.push_back({"  " + one.title, human_size(one.size.own) + linked, one.command});
        shared += one.size.shared;
    }
    print_table(rows);
    tell_of_shared_bytes(context, shared);
}

int prune(Context& context, const Arguments& arguments) {
    const bool dry = arguments.has("--dry-run");
    const auto [views, of_caches, downloads, in_use, all, unused] = prune_store(context, dry);
    if (arguments.has("--json")) {
        print_json(Value::object({{"views", to_strings(views)},
                                  {"download_bytes", static_cast<std::int64_t>(downloads)},
                                  {"bytes", static_cast<std::int64_t>(all)},
                                  {"unused", json_of_unused(unused)}}));
        return exit_status::done;
    }
    for (const auto& view : views) print_line("view " + context.surroundings().shorten(view));
    if (of_caches > 0) print_line("caches: " + human_size(of_caches));
    if (downloads > 0) print_line("downloads: " + human_size(downloads));
    print_line(all == 0 && views.empty() ? "there was nothing to free"
                                         : (dry ? "would free " : "freed ") + human_size(all));
    if (in_use > 0) print_line(fmt::format("kept {} that a running download may hold", human_size(in_use)));
    print_unused(context, unused);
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
             "free unused views, caches and downloads, and name unused toolkits",
             "cudaenv prune --dry-run",
             {{"--dry-run", "", "say what would be freed, and stop"}, json_option()},
             prune}};
}

}  // namespace cudaenv
