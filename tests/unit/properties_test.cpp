#include "catch.hpp"
#include "core/applied.hpp"
#include "dice.hpp"
#include "platform/host.hpp"
#include "util/records.hpp"

namespace cudaenv {
namespace {

void select_at_random(Dice& dice, Variables& variables) {
    variables = without_plan(variables);
    if (dice.below(5) == 0) return;
    if (dice.below(5) == 0) return apply_plan(plan_for_missing_toolkit("shims"), variables);
    const Path root = dice.one_of({"nine", "ten", "t,w#e~lve"});
    const std::array<Assignments, 3> settings{{{}, {{"CUDNN_PATH", "cudnn"}}, {{"CUDNN_PATH", std::nullopt}}}};
    const Locations locations{.root = root,
                              .variables = settings.at(dice.below(3)),
                              .libraries = {root / "lib64"},
                              .host_compiler = dice.one_of({"", "g++-7"}),
                              .compiler = dice.below(2) == 0};
    const PlanOptions options{"shims", dice.below(2) == 0};
    apply_plan(plan_environment(locations, options, variables), variables);
}

// Something that a person or another tool does, which can be done to both environments alike.
std::function<void(Variables&)> random_edit(Dice& dice, int serial) {
    const std::string text = "edit" + std::to_string(serial);
    if (dice.below(3) == 0) {
        const std::string name = dice.one_of({"CUDA_HOME", "CUDNN_PATH", "CUDACXX", "NVCC_CCBIN", "OTHER"});
        return [=](Variables& variables) { variables.set(name, text); };
    }
    const std::string name = dice.one_of({"PATH", library_path_variable});
    const std::string earlier = "edit" + std::to_string(dice.below(static_cast<std::size_t>(serial) + 1));
    return [=, in_front = dice.below(2) == 0](Variables& variables) {
        Strings entries = variables.entries(name);
        std::erase(entries, earlier);
        entries.insert(in_front ? entries.begin() : entries.end(), text);
        variables.set_entries(name, entries);
    };
}

Variables random_start(Dice& dice) {
    Variables variables;
    for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CUDNN_PATH", "CUDACXX"}) {
        if (dice.below(2) == 0) variables.set(name, dice.one_of({"", "theirs", "ten", "nvcc -g"}));
    }
    for (const char* name : {"PATH", library_path_variable}) {
        Strings entries(dice.below(5));
        for (auto& entry : entries) entry = dice.one_of({"", "usr", "shims", (Path("ten") / "bin").string()});
        if (!entries.empty()) variables.set_entries(name, entries);
    }
    return variables;
}

}  // namespace

TEST_CASE("any selections and outside edits, undone, leave what the edits alone would have") {
    for (unsigned seed = 0; seed < 400; ++seed) {
        Dice dice(seed);
        Variables switched = random_start(dice);
        Variables untouched = switched;
        for (int step = 0; step < 16; ++step) {
            if (dice.below(2) == 0) {
                select_at_random(dice, switched);
            } else {
                const auto edit = random_edit(dice, step);
                edit(switched);
                edit(untouched);
            }
            CAPTURE(seed, step);
            REQUIRE(without_plan(switched).all() == untouched.all());
        }
    }
}

TEST_CASE("versions order and match as their lists of numbers do") {
    Dice dice(1);
    const auto random_fields = [&] {
        Strings texts(1 + dice.below(4));
        std::vector<std::uint64_t> numbers;
        for (auto& text : texts) numbers.push_back(*parse_number(text = dice.one_of({"0", "1", "2", "10", "130"})));
        return std::pair(join(texts, "."), numbers);
    };
    for (int round = 0; round < 3000; ++round) {
        const auto left = random_fields();
        const auto right = random_fields();
        CAPTURE(left.first, right.first);
        REQUIRE(version(left.first).text() == left.first);
        REQUIRE((version(left.first) < version(right.first)) == (left.second < right.second));
        REQUIRE(version(left.first).starts_with(version(right.first)) ==
                (left.first + ".").starts_with(right.first + "."));
    }
}

TEST_CASE("records of any bytes come back from a line that needs no quoting") {
    Dice dice(2);
    for (int round = 0; round < 500; ++round) {
        Records records(dice.below(4), Strings(dice.below(4), std::string(dice.below(9), '\0')));
        for (auto& record : records) {
            for (auto& field : record) std::ranges::generate(field, [&] { return static_cast<char>(dice.below(256)); });
        }
        const std::string packed = pack_records(records);
        REQUIRE(unpack_records(packed) == records);
        REQUIRE(packed.find_first_of("'\"$`\\%!^&|<>; \n") == std::string::npos);
    }
}

}  // namespace cudaenv
