#include "platform/host.hpp"
#include "project/native_readers.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

// A feature, and all that it turns on.
std::set<std::string> features_under(const Value& features, const std::string& first) {
    constexpr std::size_t most_features = 1'000;
    std::set<std::string> found;
    for (Strings waiting{first}; !waiting.empty() && found.size() < most_features;) {
        throw_if_interrupted();
        const std::string name = waiting.back();
        waiting.pop_back();
        if (!found.insert(name).second) continue;
        for (const Value* item : each_of(features[name])) waiting.push_back(text_of(*item));
    }
    return found;
}

// The bindings and the build helpers all have it in their names: cudarc, rustacuda, bindgen_cuda, cuda_builder.
bool is_cuda_crate(std::string_view name) {
    return contains(lower(name), "cuda") || name == "cust";
}

struct CargoManifest {
    NumberedLine compiles;
    NumberedLine release;  // the feature that names one, such as cuda-12040
    Settings switches;
    Strings members;

    void note_feature(std::string_view feature, std::size_t line) {
        const auto number = parse_number(after(feature, "cuda-"));
        if (number && *number >= 1'000 && *number < 100'000) release = {"cuda-" + std::to_string(*number), line};
    }

    void read_dependencies(const Value& table) {
        for (std::size_t at = 0; at < table.keys().size(); ++at) {
            throw_if_interrupted();
            const std::string& name = table.keys()[at];
            const Value& crate = table.items()[at];
            bool uses_cuda = is_cuda_crate(name);
            for (const Value* feature : each_of(crate["features"])) {
                uses_cuda = uses_cuda || text_of(*feature) == "cuda";
                note_feature(text_of(*feature), feature->line());
            }
            if (uses_cuda && compiles.number == 0) compiles = {name, std::max<std::size_t>(crate.line(), 1)};
        }
    }

    void read_features(const Value& features) {
        const auto usual = features_under(features, "default");
        CudaSwitch cuda_switch;
        for (std::size_t at = 0; at < features.keys().size(); ++at) {
            const std::string& name = features.keys()[at];
            if (name != "cuda" && name != "gpu" && name != "use-cuda" && name != "with-cuda") continue;
            const auto turned_on = features_under(features, name);
            // `gpu` may as well be for WebGPU.
            if (std::ranges::none_of(turned_on, is_cuda_crate)) continue;
            const std::size_t line = std::max<std::size_t>(features.items()[at].line(), 1);
            cuda_switch.offer(name, "", usual.contains(name));
            compiles = {fmt::format("the feature {}", name), line};
            for (const auto& feature : turned_on) note_feature(feature, line);
        }
        for (const auto& feature : usual) note_feature(feature, features["default"].line());
        switches = cuda_switch.needed();
    }
};

CargoManifest parse_cargo_manifest(const BuildText& source) {
    constexpr std::size_t largest_manifest = std::size_t{256} << 10;
    if (source.text.size() > largest_manifest) throw PastLimit("256 KiB for Cargo.toml");
    const Value document = parse_toml(source.text, source.file.generic_string(), OtherScalars::ignored);
    CargoManifest manifest;
    std::vector<const Value*> holders{&document, &document["workspace"]};
    for (const auto& target : document["target"].items()) holders.push_back(&target);
    for (const Value* holder : holders) {
        for (const char* table : {"dependencies", "build-dependencies"}) manifest.read_dependencies((*holder)[table]);
    }
    manifest.read_features(document["features"]);
    // With a package of its own, a workspace builds only that.
    for (const Value* member : each_of(document["workspace"]["members"])) {
        if (!document.has("package")) manifest.members.push_back(text_of(*member));
    }
    return manifest;
}

void scan_cargo_script(const BuildText& source, NativeBuild& build) {
    std::size_t number = 0;
    for (const auto& raw : physical_lines(without_blocks(source.text, "/*", "*/"))) {
        throw_if_interrupted();
        refuse_long_line(raw);
        const NumberedLine line{std::string(trim(before(plain_ascii_forms(raw), "//"))), ++number};
        if (build.compiles.number == 0 &&
            matches_any({"*.cuda(true)*", "*new(\"nvcc\")*", "*link-lib=*cudart*"}, line.text))
            build.compiles = line;
        // Only a flag that is passed as it stands is sure to be used.
        const bool is_passed = matches_any({"*.flag(\"*", "*.arg(\"*", "*.args(*"}, line.text);
        scan_fixed_line(source.file, line, is_passed ? Truth::yes : Truth::unknown, build);
    }
}

void scan_crate(const BuildText& source, const OpenBuildFile& open, bool is_top, NativeBuild& build) {
    const CargoManifest manifest = parse_cargo_manifest(source);
    const Path folder = source.file.parent_path();
    if (build.compiles.number == 0) build.compiles = manifest.compiles;
    if (build.switches.empty()) build.switches = manifest.switches;
    if (const auto script = open(folder / "build.rs")) scan_cargo_script(*script, build);
    for (const auto& member : is_top ? manifest.members : Strings()) {
        if (const auto part = open(folder / member / "Cargo.toml")) scan_crate(*part, open, false, build);
    }
}

}  // namespace

void scan_cargo(const BuildText& top, const OpenBuildFile& open, NativeBuild& build) {
    scan_crate(top, open, true, build);
}

Statements read_cargo_manifest(std::string_view text, const std::string& file) {
    if (!contains(text, "cuda") && !contains(text, "cust")) return {};
    const CargoManifest manifest = parse_cargo_manifest({file, std::string(text)});
    Statements found = statements_of_build({.compiles = manifest.compiles});
    if (manifest.release.number == 0) return found;
    // The bindings work with later releases of their major too, so it is only preferred.
    const Version cuda = Version::from_cuda_number(parse_number(after(manifest.release.text, "-")).value_or(0));
    Statement& named = found.emplace_back(statement_from("cuda-version=" + cuda.text(), manifest.release.number));
    named.kind = Statement::Kind::mention;
    named.requirement.text = manifest.release.text;
    return found;
}

Statements read_cargo_script(std::string_view text, const std::string& file) {
    NativeBuild build;
    scan_cargo_script({file, std::string(text)}, build);
    return statements_of_build(build);
}

}  // namespace cudaenv
