#include "workflows/plan_table.hpp"

#include "install/patching.hpp"

namespace cudaenv {
namespace {

// None when that of one is not known.
std::optional<std::uint64_t> size_of_all(const std::vector<Download>& downloads) {
    std::uint64_t bytes = 0;
    for (const auto& download : downloads) {
        if (download.likely_size() == 0) return std::nullopt;
        bytes += download.likely_size();
    }
    return bytes;
}

std::string size_cell(const std::vector<Download>& downloads) {
    const auto bytes = size_of_all(downloads);
    return bytes ? human_size(*bytes) : "size not known";
}

std::string size_cell(const CondaPackages& packages) {
    return download_size_of(packages) == 0 ? "cached" : human_size(download_size_of(packages));
}

// The folder that holds them all.
std::string common_address(const Context& context, const std::vector<Download>& downloads) {
    std::string common = address_of(context, downloads.front());
    for (const auto& download : downloads)
        common.erase(std::ranges::mismatch(common, address_of(context, download)).in1, common.end());
    return common.substr(0, common.rfind('/') + 1);
}

void add_patches_and_total(const Context& context, const InstallPlan& plan, std::vector<Strings>& rows) {
    for (const auto& patch : plan.patches)
        rows.push_back({patch.title(), "size not known", address_of(context, download_of(patch))});
    if (!size_of_all(plan.downloads()) || !plan.patches.empty()) return;
    std::uint64_t remaining = download_size_of(plan.conda.packages());
    for (const auto& download : plan.downloads())
        remaining += download.likely_size() - std::min(download.likely_size(), cached_bytes(context, download));
    rows.push_back({plan.conda.manager.empty() ? "To download" : "To download, with " + name_of(plan.conda.manager),
                    human_size(remaining)});
}

}  // namespace

std::vector<Strings> rows_by_file(const Context& context, const InstallPlan& plan) {
    std::vector<Strings> rows;
    for (const auto& [name, package] : plan.packages()) {
        for (const auto& download : package.downloads())
            rows.push_back({fmt::format("{} {}", name, package.version), size_cell(std::vector{download}),
                            address_of(context, download)});
    }
    for (const auto& package : plan.conda.packages())
        rows.push_back({fmt::format("{} {}", package.name, package.version), size_cell(CondaPackages{package})});
    add_patches_and_total(context, plan, rows);
    return rows;
}

std::vector<Strings> rows_by_piece(const Context& context, const InstallPlan& plan) {
    std::vector<Strings> rows;
    for (const auto& [name, package] : plan.packages()) {
        const auto files = package.downloads();
        if (files.empty()) continue;
        rows.push_back({fmt::format("{} {}", name, package.version), size_cell(files),
                        files.size() == 1
                            ? address_of(context, files.front())
                            : fmt::format("{} files from {}", files.size(), common_address(context, files))});
    }
    const auto add_from_conda = [&](const std::string& name, const CondaPiece& piece) {
        rows.push_back({fmt::format("{} {}", name, piece.version), size_cell(piece.packages), "from conda-forge"});
    };
    if (plan.conda.toolkit) add_from_conda("CUDA", *plan.conda.toolkit);
    for (const auto& [name, piece] : plan.conda.companions) add_from_conda(name, piece);
    if (plan.conda.compiler) add_from_conda("GCC", *plan.conda.compiler);
    // One piece of conda's is its own total. Of a file, a part may be in the cache.
    if (rows.size() != 1 || plan.conda.packages().empty() || !plan.patches.empty())
        add_patches_and_total(context, plan, rows);
    return rows;
}

}  // namespace cudaenv
