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
bool can_be(Side side, const ErrorMatch& match, const Architecture& known) {
    const Version oldest = CodeTarget::leading(match.captured("oldest")).capability;
    if (!oldest.empty()) return (known.capability < oldest) == (side == Side::too_old);
    const Version toolkit = Version::leading(match.captured("toolkit"));
    if (toolkit.size() >= 2 && !toolkit.within(known.first_toolkit, known.last_toolkit)) {
        return (toolkit < known.first_toolkit) == (side == Side::too_new);
    }
    if (side == Side::too_old) return !known.last_toolkit.empty();
    return known.first_toolkit > known_series(match.knowledge).front();
}

Conclusions architecture_on(Side side, const ErrorMatch& match) {
    const Version capability = CodeTarget::leading(match.captured("capability")).capability;
    const auto known = find_architecture(match.knowledge, capability);
    if (!known || known->capability != capability) {
        const GpuCode oldest = code_of_toolkit(match.knowledge, known_series(match.knowledge).front());
        if ((gpu_fit(oldest, capability) == GpuFit::too_old) != (side == Side::too_old)) return {};
        return {Fields{{"capability", capability.text()}, {"unknown", capability.text()}}};
    }
    if (!can_be(side, match, *known)) return {};
    auto series = series_within(match.knowledge, known->first_toolkit, known->last_toolkit);
    Fields fields = offer_toolkit(match.local.catalog, series, true);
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
const System& system_of_log(const ErrorMatch& match) {
    if (match.clues.contains("linux") == match.clues.contains("windows")) return this_system;
    return match.clues.contains("linux") ? linux_system : windows_system;
}

}  // namespace

Conclusions old_architecture(const ErrorMatch& match) {
    return architecture_on(Side::too_old, match);
}

Conclusions new_architecture(const ErrorMatch& match) {
    return architecture_on(Side::too_new, match);
}

Conclusions compiler_limit(const ErrorMatch& match) {
    const CompilerFamily family = family_of(match.row);
    std::uint64_t limit = Version::leading(match.captured("limit"))[0];
    if (const auto above = Version::leading(match.captured("above"))[0]; above > 0) limit = above - 1;
    const Version toolkit = Version::leading(match.captured("toolkit"));
    if (limit == 0 && toolkit.size() >= 2) limit = newest_compiler(match.knowledge, toolkit, family);

    Strings steps;
    std::vector<Version> better;
    std::uint64_t reached = limit;
    for (const auto& series : known_series(match.knowledge)) {
        const std::uint64_t newest = newest_compiler(match.knowledge, series, family);
        if (newest > limit && limit > 0) better.push_back(series);
        if (newest <= reached) continue;
        steps.push_back(fmt::format("up to {} with CUDA {}", newest, series));
        reached = newest;
    }
    Fields fields = offer_toolkit(match.local.catalog, better, true);
    fields.insert({{"limit", limit == 0 ? "" : std::to_string(limit)}, {"steps", join(steps, ", ")}});
    return {fields};
}

Conclusions driver_ceiling(const ErrorMatch& match) {
    // As 12.8, or as the driver's API gives it: 12080.
    Version ceiling = Version::leading(match.captured("ceiling"));
    if (ceiling.size() == 1) ceiling = ceiling[0] < 1000 ? Version() : Version::from_cuda_number(ceiling[0]);
    const Version driver = Version::leading(match.captured("driver"));
    if (ceiling.empty()) ceiling = described_driver(match.knowledge, {}, driver, system_of_log(match)).ceiling;
    const char* source = ceiling.empty() ? "local_ceiling" : "ceiling";
    if (ceiling.empty() && match.local.driver_ceiling) ceiling = match.local.driver_ceiling();

    Fields fields;
    if (!ceiling.empty()) fields = offer_toolkit(match.local.catalog, series_within(match.knowledge, {}, ceiling));
    fields["ceiling"] = "";
    fields[source] = ceiling.text();
    if (const Version wanted = Version::leading(match.captured("wanted")); wanted.size() >= 2) {
        fields["needed"] = driver_text(driver_need(match.knowledge, wanted, system_of_log(match)).full);
    }
    return {fields};
}

Conclusions wanted_toolkit(const ErrorMatch& match) {
    const Version wanted = Version::leading(match.captured("wanted")).first(2);
    if (wanted.empty()) return {Fields()};
    return {
        offer_toolkit(match.local.catalog, series_within(match.knowledge, wanted, wanted), match.row.flag("compiles"))};
}

}  // namespace cudaenv::explain
