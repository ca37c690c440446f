#include "cli/deciding.hpp"

#include "cli/output.hpp"
#include "core/applied.hpp"
#include "discover/conda_places.hpp"
#include "solve/release_dates.hpp"
#include "solve/users_word.hpp"
#include "toolkits/unregistered.hpp"

namespace cudaenv {
namespace {

std::string read_as_of(const Arguments& arguments) {
    std::string day = lower(trim(arguments.get("--as-of")));
    if (!arguments.has("--as-of") || day == "now" || is_day(day)) return day;
    throw usage_error(fmt::format("--as-of {} is not a day", day),
                      "write one such as --as-of 2023-10-17, or --as-of now");
}

std::string what_it_needs(const Decision& decision) {
    if (const Strings& callers = decision.match.nvcc_callers; !callers.empty())
        return fmt::format("It needs a toolkit, since {} {} nvcc at run time.", join(callers, " and "),
                           callers.size() == 1 ? "calls" : "call");
    if (decision.compiles && !decision.needs_toolkit())
        return "It compiles CUDA code, with the nvcc of its own environment.";
    if (decision.compiles) return "It compiles CUDA code, so it needs a toolkit.";
    if (decision.needs_libraries) return "It needs CUDA's libraries, and compiles nothing.";
    return decision.match.plain_is_cpu ? "That build has CUDA in it, so it needs only a driver."
                                       : "It brings its own CUDA, so it needs only a driver.";
}

void shorten_evidence(std::vector<Strings>& rows) {
    constexpr std::size_t most = 2;
    if (rows.size() <= most) return;
    const std::size_t left_out = rows.size() - most;
    rows.resize(most);
    rows.back().back() += fmt::format("  (and {} more; see `cudaenv match`)", left_out);
}

}  // namespace

std::vector<Option> deciding_options(const std::vector<Option>& more) {
    std::vector<Option> options{
        {"--build", "", "the project compiles CUDA code, whatever its files say"},
        {"--no-build", "", "it compiles none"},
        {.name = "--with",
         .value = "NAME=VERSION",
         .help = "this, whatever the files say: cuda=12.4, python=3.10, torch=2.7",
         .repeats = true},
        {"--for", "ENV", "plan for what this Python environment already holds", Option::Offer::folders},
        {"--as-of", "DATE|now", "take loose dependencies as they were on that day; by default, the project's"},
        {.name = "--extra", .value = "NAME", .help = "count in one of the project's optional groups", .repeats = true}};
    append(options, machine_options(more));
    return options;
}

Question read_question(const Context& context, const Arguments& arguments) {
    if (arguments.has("--no-build")) refuse_options(arguments, {"--build"}, "--no-build");
    Question question{.extras = arguments.all("--extra"),
                      .platform = arguments.get("--platform"),
                      .index = users_index(context),
                      .as_of = read_as_of(arguments),
                      .is_for_environment = arguments.has("--for")};
    question = asked_with(context.knowledge(), question, arguments.all("--with"));
    if (question.is_for_environment) {
        question.environment =
            require_environment(environment_meant(context.surroundings(), context.knowledge(), arguments.get("--for")));
    } else if (question.platform.empty()) {
        question.environment = active_environment(context.variables());
    }
    std::vector<Toolkit> toolkits = context.catalog().toolkits;
    if (question.platform.empty()) append(toolkits, unregistered_toolkits(context));
    for (const auto& toolkit : toolkits) {
        if (toolkit.can_build() && question.platform.empty()) add_once(question.registered, toolkit.version.first(2));
    }
    question.torch_index = torch_mirror(context);
    if (arguments.has("--build") || arguments.has("--no-build")) question.compiles = arguments.has("--build");
    if (const auto described = read_described_driver(context, arguments)) {
        question.driver = *described;
    } else if (question.platform.empty()) {
        question.driver = query_driver(context, without_plan(context.variables()));
    }
    return question;
}

Value json_of(const Decision& decision) {
    Value evidence = Value::list();
    for (const auto& cited : decision.evidence) {
        if (cited.file.empty()) continue;
        evidence.add(Value::object({{"file", cited.file},
                                    {"line", static_cast<std::int64_t>(cited.line)},
                                    {"text", cited.text},
                                    {"lost_to", text_or_null(cited.lost_to)}}));
    }
    Value packages = Value::object();
    for (const auto& package : decision.needs.packages) packages.set(package.name, package.version);
    const Value choice = Value::object({{"cuda", decision.cuda.text()},
                                        {"cudnn", text_or_null(decision.cudnn.text())},
                                        {"python", text_or_null(decision.python.text())},
                                        {"packages", packages},
                                        {"compiles", decision.compiles},
                                        {"pip", decision.pip.empty() ? Value() : Value(decision.pip.front())}});
    return Value::object({{"choice", decision.can_run() ? choice : Value()},
                          {"evidence", evidence},
                          {"problems", json_of(decision.problems)["findings"]},
                          {"guesses", decision.match.guesses},
                          {"notes", decision.match.notes}});
}

void print_decision(const Decision& decision, Length length) {
    const std::string with_cudnn =
        decision.cudnn.empty()
            ? ""
            : fmt::format(" with cuDNN {}{}", decision.cudnn,
                          decision.cudnn.size() > 1 ? fmt::format(" (or a later {}.x)", decision.cudnn[0]) : "");
    if (decision.can_run()) {
        print_line(
            fmt::format("{}: CUDA {}{}. {}", decision.match.title, decision.cuda, with_cudnn, what_it_needs(decision)));
    } else if (!decision.cuda.empty()) {
        print_line(fmt::format("{}: no build that is allowed can run on this GPU and driver.", decision.match.title));
    }
    std::vector<Strings> rows;
    auto cited = decision.evidence;
    if (length == Length::brief)
        std::ranges::stable_sort(cited, {}, [](const auto& evidence) { return !evidence.lost_to.empty(); });
    for (const auto& evidence : cited) {
        if (evidence.file.empty()) continue;
        rows.push_back(
            {"  " + evidence.place(),
             evidence.text + (evidence.lost_to.empty() ? "" : fmt::format("  (overruled by {})", evidence.lost_to))});
    }
    // When nothing can run, the lines are the explanation.
    const bool is_brief = length == Length::brief && decision.can_run();
    if (is_brief) shorten_evidence(rows);
    print_table(rows);
    if (decision.can_run() && !is_brief && !decision.match.python.empty())
        print_line(fmt::format("It needs Python {}.", decision.match.python));
    for (const auto& note : decision.match.notes) {
        if (!is_brief || !holds(decision.match.routine_notes, note)) print_line("note: " + note);
    }
    for (const auto& guess : decision.match.guesses) print_line("guess: " + guess);
}

}  // namespace cudaenv
