#include "explain/explain.hpp"

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "doctor/doctor.hpp"
#include "machine/driver.hpp"
#include "platform/files.hpp"
#include "platform/terminal.hpp"

namespace cudaenv {
namespace {

void read_log(const std::string& name, explain::Scanner& scanner) {
    const auto add = [&](std::string_view piece) {
        throw_if_interrupted();
        scanner.add(piece);
        return true;
    };
    if (!name.empty() && name != "-") {
        if (is_file(name) || is_folder(name) || !is_present(name)) {
            read_pieces(File::open(Path(name)), 0, add);
            return;
        }
        take_input_from(name);  // a pipe, as from <(make 2>&1)
    }
    if (is_terminal(Stream::input)) {
        write_to(Stream::messages,
                 fmt::format("Paste the log, then press {} on a line of its own.\n", this_system.end_of_input));
    }
    for (std::string piece = read_input(); !piece.empty(); piece = read_input()) add(piece);
    throw_if_interrupted();
}

// People come here when things are broken, so a damaged store only makes the advice less exact.
template <class Work>
std::optional<std::invoke_result_t<Work>> despite_damage(const Work& work) {
    try {
        return work();
    } catch (const Error& error) {
        throw_if_interrupted();
        warn(error.within("the log is explained without it").problem());
        return std::nullopt;
    }
}

explain::Evidence without_faulty_rows(const Knowledge& knowledge, explain::Evidence evidence) {
    std::erase_if(evidence.matches, [&](const explain::MatchedRow& matched) {
        try {
            explain::findings_for(knowledge, {}, {{matched}, evidence.clues});
            return false;
        } catch (const Error&) {
            return true;
        }
    });
    return evidence;
}

int run_explain(Context& context, const Arguments& arguments) {
    const Knowledge built_in;
    auto scanner = despite_damage([&] { return explain::Scanner(context.knowledge()); });
    const Knowledge& knowledge = scanner ? context.knowledge() : built_in;
    if (!scanner) scanner.emplace(built_in);
    read_log(arguments.get("FILE"), *scanner);
    const auto evidence = scanner->finish();

    const auto ask_driver = [&] { return query_driver(context, context.variables()).ceiling; };
    const explain::LocalMachine local{
        despite_damage([&] { return context.catalog(); }).value_or(Catalog()),
        [&] { return despite_damage(ask_driver).value_or(Version()); },
        [&] { return despite_damage([&] { return run_checks(context).findings; }).value_or(Problems()); }};
    const auto found = despite_damage([&] { return explain::findings_for(knowledge, local, evidence); });
    const Problems findings =
        found ? *found : explain::findings_for(built_in, local, without_faulty_rows(built_in, evidence));

    arguments.has("--json") ? print_json(json_of(findings)) : print_findings(context.variables(), findings);
    if (!findings.empty()) return exit_status::done;
    throw Error("nothing in this log was recognised",
                {by_hand("give the whole log: the cause often stands well above the last line"),
                 by_running("cudaenv doctor", "to check this machine"),
                 by_running("cudaenv inspect PATH", "to see what a program would load")},
                evidence.suspect.empty() ? Strings() : Strings{"this looks like the error: " + evidence.suspect});
}

}  // namespace

Command explain_command() {
    return {
        "explain",
        Group::checking,
        "name the cause of an error log, and its fix",
        "python train.py 2>&1 | cudaenv explain",
        {{.name = "FILE", .help = "the log; standard input if left out", .offer = Option::Offer::files}, json_option()},
        run_explain};
}

}  // namespace cudaenv
