// From the limits of a GPU, a compiler or a driver to the toolkits that fit.
#include "explain/explain.hpp"
#include "knowledge/compilers.hpp"
#include "knowledge/hardware.hpp"
#include "knowledge/releases.hpp"
#include "machine/driver.hpp"

namespace cudaenv::explain {
namespace {

std::vector<Version> series_within(const Knowledge& knowledge, const Version& low, const Version& high) {
    auto series = known_series(knowledge);
    std::erase_if(series, [&](const Version& one) { return !one.within(low, high); });
    return series;
}

enum class Side { too_old, too_new };

// Both can be, when the log does not tell which toolkit refused the architecture.
bool can_be(Side side, const Case& seen, const Architecture& known) {
    const Version oldest = CodeTarget::leading(seen.captured("oldest")).capability;
    if (!oldest.empty()) return (known.capability < oldest) == (side == Side::too_old);
    const Version toolkit = Version::leading(seen.captured("toolkit"));
    if (toolkit.size() >= 2 && !toolkit.within(known.first_toolkit, known.last_toolkit)) {
        return (toolkit < known.first_toolkit) == (side == Side::too_new);
    }
    if (side == Side::too_old) return !known.last_toolkit.empty();
    return known.first_toolkit > known_series(seen.knowledge).front();
}

Conclusions architecture_on(Side side, const Case& seen) {
    const Version capability = CodeTarget::leading(seen.captured("capability")).capability;
    const auto known = find_architecture(seen.knowledge, capability);
    if (!known || known->capability != capability) {
        const GpuCode oldest = code_of_toolkit(seen.knowledge, known_series(seen.knowledge).front());
        if ((gpu_fit(oldest, capability) == GpuFit::too_old) != (side == Side::too_old)) return {};
        return {Fields{{"capability", capability.text()}, {"unknown", capability.text()}}};
    }
    if (!can_be(side, seen, *known)) return {};
    auto series = series_within(seen.knowledge, known->first_toolkit, known->last_toolkit);
    Fields fields = offer_toolkit(seen.here.catalog, series, true);
    // The smallest step from the toolkit that refused asks least of the driver and of the code.
    if (side == Side::too_new && fields.contains("install")) fields["install"] = series.front().text();
    fields.insert({{"capability", capability.text()}, {"name", known->name}, {"toolkits", known->toolkits()}});
    return {fields};
}

CompilerFamily family_of(const Value& row) {
    for (const auto family : {CompilerFamily::gcc, CompilerFamily::clang, CompilerFamily::msvc}) {
        if (same_ignoring_case(row.text("family"), to_text(family))) return family;
    }
    throw row.mistake("'family' must be gcc, clang or msvc");
}

std::uint64_t newest_compiler(const Knowledge& knowledge, const Version& toolkit, CompilerFamily family) {
    return known_compiler_range(knowledge, toolkit, family).value_or(CompilerRange()).newest;
}

// Drivers are numbered differently on each system, and the log may be from the other one.
const System& system_of_log(const Case& seen) {
    if (seen.clues.contains("linux") == seen.clues.contains("windows")) return this_system;
    return seen.clues.contains("linux") ? linux_system : windows_system;
}

}  // namespace

Conclusions old_architecture(const Case& seen) {
    return architecture_on(Side::too_old, seen);
}

Conclusions new_architecture(const Case& seen) {
    return architecture_on(Side::too_new, seen);
}

Conclusions compiler_limit(const Case& seen) {
    const CompilerFamily family = family_of(seen.row);
    std::uint64_t limit = Version::leading(seen.captured("limit"))[0];
    if (const auto above = Version::leading(seen.captured("above"))[0]; above > 0) limit = above - 1;
    const Version toolkit = Version::leading(seen.captured("toolkit"));
    if (limit == 0 && toolkit.size() >= 2) limit = newest_compiler(seen.knowledge, toolkit, family);

    Strings steps;
    std::vector<Version> better;
    std::uint64_t reached = limit;
    for (const auto& series : known_series(seen.knowledge)) {
        const std::uint64_t newest = newest_compiler(seen.knowledge, series, family);
        if (newest > limit && limit > 0) better.push_back(series);
        if (newest <= reached) continue;
        steps.push_back(fmt::format("up to {} with CUDA {}", newest, series));
        reached = newest;
    }
    Fields fields = offer_toolkit(seen.here.catalog, better, true);
    fields.insert({{"limit", limit == 0 ? "" : std::to_string(limit)}, {"steps", join(steps, ", ")}});
    return {fields};
}

Conclusions driver_ceiling(const Case& seen) {
    // As 12.8, or as the driver's API gives it: 12080.
    Version ceiling = Version::leading(seen.captured("ceiling"));
    if (ceiling.size() == 1) ceiling = ceiling[0] < 1000 ? Version() : Version::from_cuda_number(ceiling[0]);
    const Version driver = Version::leading(seen.captured("driver"));
    if (ceiling.empty()) ceiling = described_driver(seen.knowledge, {}, driver, system_of_log(seen)).ceiling;
    const char* source = ceiling.empty() ? "local_ceiling" : "ceiling";
    if (ceiling.empty() && seen.here.driver_ceiling) ceiling = seen.here.driver_ceiling();

    Fields fields;
    if (!ceiling.empty()) fields = offer_toolkit(seen.here.catalog, series_within(seen.knowledge, {}, ceiling));
    fields["ceiling"] = "";
    fields[source] = ceiling.text();
    if (const Version wanted = Version::leading(seen.captured("wanted")); wanted.size() >= 2) {
        fields["needed"] = driver_text(driver_need(seen.knowledge, wanted, system_of_log(seen)).full);
    }
    return {fields};
}

Conclusions wanted_toolkit(const Case& seen) {
    const Version wanted = Version::leading(seen.captured("wanted")).first(2);
    if (wanted.empty()) return {Fields()};
    return {offer_toolkit(seen.here.catalog, series_within(seen.knowledge, wanted, wanted), seen.row.flag("compiles"))};
}

}  // namespace cudaenv::explain
