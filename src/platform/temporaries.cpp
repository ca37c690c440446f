#include "platform/temporaries.hpp"

#include <boost/filesystem/operations.hpp>
#include <random>

#include "platform/files.hpp"
#include "platform/host.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view temporary_marker = ".cudaenv-new-";

const std::string& own_scope() {
    static const std::string scope = quick_hash(process_scope()).substr(0, 6);
    return scope;
}

}  // namespace

std::string own_random_name() {
    return fmt::format("{}-{}-{}", own_scope(), own_process_number(), random_name().substr(0, 8));
}

bool has_maker_ended(std::string_view name, const Path& path, std::chrono::minutes patience) {
    const Strings maker = split(name, '-');
    const auto process = maker.size() == 3 && maker[0] == own_scope() ? parse_number(maker[1]) : std::nullopt;
    if (process && *process != own_process_number()) return !is_running(static_cast<std::uint32_t>(*process));
    return !is_link(path) && stamp_of(path).changed < std::chrono::system_clock::now() - patience;
}

Path temporary_beside(const Path& path) {
    return path.parent_path() / fmt::format(".{}{}{}", name_of(path), temporary_marker, own_random_name());
}

bool is_temporary_name(std::string_view name) {
    return contains(name, temporary_marker);
}

void clear_abandoned_temporaries(const Path& folder) {
    for (const auto& name : list_folder(folder)) {
        if (is_temporary_name(name) &&
            has_maker_ended(after(name, temporary_marker), folder / name, std::chrono::minutes(1)))
            remove_tree_quietly(folder / name);
    }
}

std::string random_name() {
    std::random_device source;
    return fmt::format("{:08x}{:08x}", source(), source());
}

void make_private_folder(const Path& folder) {
    make_folders(folder);
    boost::system::error_code unsupported;
    fs::permissions(folder, fs::owner_all, unsupported);
}

TemporaryFolder::TemporaryFolder(std::string_view purpose) {
    namespace fs = boost::filesystem;
    boost::system::error_code problem;
    const Path parent = fs::temp_directory_path(problem);
    if (!problem) path_ = real_path(fs::absolute(parent)) / fmt::format("cudaenv-{}-{}", purpose, random_name());
    if (problem || !fs::create_directory(path_, problem)) {
        throw Error("cannot make a temporary folder: " + problem.message(),
                    {by_hand(fmt::format("set {} to a folder that you can write to", on_windows ? "TEMP" : "TMPDIR"))});
    }
    fs::permissions(path_, fs::owner_all, problem);
}

TemporaryFolder::~TemporaryFolder() {
    remove_tree_quietly(path_);
}

}  // namespace cudaenv
