#include "companions/identity.hpp"

#include "download/download.hpp"
#include "platform/files.hpp"
#include "store/transaction.hpp"

namespace cudaenv {
namespace {

// A file that someone has written over says nothing of the build.
bool has_its_own_library(const Companion& build, const CompanionFiles& files) {
    if (files.library.empty()) return false;
    const Path place = real_path(files.library).lexically_relative(real_path(build.root));
    return !build.is_isolated() || Inventory::recorded_in(build.root).is_ours(place.generic_string());
}

}  // namespace

BuildIdentity identity_of_build(const CompanionBuild& build) {
    return {checksum_of(build.files.library, "sha256"), build.minor};
}

void record_identity(const Path& tree, const BuildIdentity& identity) {
    replace_file(tree / identity_file, fmt::format("{} {}\n", identity.checksum, identity.minor));
}

Kinship compare_builds(const Context& context, const Companion& registered, const CompanionBuild& build,
                       BuildIdentity& identity) {
    const CompanionKind kind = companion_kind(context.knowledge(), registered.name);
    const CompanionFiles files = find_companion_files(kind, folders_of(registered));
    const bool is_intact = has_its_own_library(registered, files);
    const std::string record = read_file(registered.root / identity_file).value_or("");
    BuildIdentity earlier{std::string(before(record, " ")), Version::leading(after(record, " "))};
    if (earlier.checksum.empty() && is_intact) earlier.checksum = checksum_of(files.library, "sha256");
    if (earlier.checksum.empty() || earlier.checksum == identity.checksum) return Kinship::same;
    if (registered.cuda.size() > 1) return Kinship::other_packaging;

    if (earlier.minor.empty() && is_intact) earlier.minor = minor_in_library(context, kind, files);
    if (identity.minor.empty()) identity.minor = minor_in_library(context, kind, build.files);
    // Where only the new one names its minor, two trees are safe. But one that lies in the system gives way.
    const bool is_told = !earlier.minor.empty() || registered.is_isolated();
    return is_told && identity.minor.starts_with(registered.cuda) && identity.minor != earlier.minor
               ? Kinship::other_minor
               : Kinship::other_packaging;
}

}  // namespace cudaenv
