#pragma once

#include <set>

#include "knowledge/knowledge.hpp"
#include "platform/system.hpp"
#include "project/requirement.hpp"

namespace cudaenv {

// Looking things up in registry/frameworks/ and registry/packages/.

using Rows = std::vector<const Value*>;

// The first of the rows whose list under `key` has a pattern for `name`; null for none.
const Value* row_listing(const std::vector<Value>& rows, const std::string& name, const char* key = "packages");

// Its row of [[framework]]; null for any other package.
const Value* find_framework(const Knowledge& knowledge, const std::string& package);
const Value* framework_named(const Knowledge& knowledge, const std::string& name);
// Its row of other_build; null for any other package.
const Value* find_other_build(const Knowledge& knowledge, const std::string& package);
// A line for an error, which names them.
std::string known_packages(const Knowledge& knowledge);
// As Python's markers name it on Linux. An empty platform is this machine's.
std::string processor_of(const std::string& platform);
// The rows of a table of registry/frameworks/ that are about this framework, or about this package that needs one.
Rows rows_about(const Knowledge& knowledge, const std::string& table, const std::string& name);
// Only those that hold on that platform.
Rows rows_about(const Knowledge& knowledge, const std::string& table, const std::string& name,
                const std::string& platform);
// Whether the row is about this release, whose missing fields are zero.
bool covers_release(const Value& row, const Version& release);
const Value* first_covering(const Rows& rows, const Version& release);
// The rows of framework_build for the last release that they cover.
Rows newest_builds(const Knowledge& knowledge, const std::string& framework);
// Whether the wheel that a plain `pip install` gets on that platform has no CUDA.
bool plain_wheel_is_cpu(const Knowledge& knowledge, const std::string& framework, const std::string& platform,
                        const Version& release);
// With that CUDA for its {major} and {minor}.
std::string pip_name_for(const std::string& pattern, const Version& cuda);

using Releases = std::set<Version, std::greater<>>;
// Those that the rows of framework_release give.
Releases listed_releases(const Rows& rows);
// A real release stands for itself. Any other stands for the last real one before it.
Version real_release(const Releases& listed, const Version& release);
// Whether the tables can speak for this release: it is listed, or its row of framework_build has none that is.
bool is_known_release(const Rows& builds, const Releases& listed, const Version& release);

// Those of a package that needs a framework.
Rows dependent_rows(const Knowledge& knowledge, const std::string& package);
// As version_in(), but it may be a .postN release.
Version release_in(const Value& row, const char* key);
const Value* dependent_covering(const Rows& rows, const Version& release);
// The releases of its framework that it runs with.
VersionRange framework_range(const Value& dependent);
// From its row of pip_name: the CUDAs of the framework's builds that its own plain wheel runs with.
VersionRange builds_served_from_users_index(const Value& spelling);
// Whether this release is newer than all rows of a package that is made for one release of its framework at a time.
bool pins_unknown_framework(const Knowledge& knowledge, const std::string& package, const Version& release);

// Whether pip would bring CUDA and cuDNN along with it.
bool asks_for_own_cuda(const Value& framework, const Requirement& requirement);

// Those that a row has wheels for, and `more` series after them.
VersionRange pythons_in(const Value& row, std::uint32_t more = 0);
// Each major.minor, the likeliest first: 3.12, the older ones, and then the newer ones.
const std::vector<Version>& python_series();

}  // namespace cudaenv
