#pragma once

#include <map>

#include "machine/driver.hpp"
#include "select/request.hpp"
#include "solve/solve.hpp"

namespace cudaenv {

// An option or a positional argument, as plain data: it feeds the parser, the help and the completions.
struct Option {
    enum class Offer { nothing, toolkits, cuda_versions, cudnn, companions, files, folders, programs };

    std::string name;   // "--cudnn", or "SPEC" for a positional argument
    std::string value;  // the word that stands for an option's value; empty for a switch
    std::string help;
    Offer offer = Offer::nothing;  // what completion suggests
    Strings choices;               // the only values allowed, if any
    bool required = false;
    bool repeats = false;
    std::string section;  // its heading in a long help

    bool is_positional() const { return !name.starts_with("--"); }
};

// What was typed, by the name of each option.
struct Arguments {
    std::map<std::string, Strings> values;
    Strings command;  // what followed "--"

    bool has(const std::string& name) const { return values.contains(name); }
    // Empty when it was not given.
    std::string get(const std::string& name) const { return has(name) ? values.at(name).back() : ""; }
    Strings all(const std::string& name) const { return has(name) ? values.at(name) : Strings(); }
};

// In the order of the help.
enum class Group { toolkits, libraries, switching, checking, integration, hidden };

// The build collects them: commands/NAME.cpp defines NAME_command(), and commands/NAME_commands.cpp several.
struct Command {
    std::string name;  // "list", or "cudnn add"
    Group group = Group::hidden;
    std::string summary;
    std::string example;
    std::vector<Option> options;
    int (*run)(Context& context, const Arguments& arguments) = nullptr;
    bool takes_command = false;  // "-- COMMAND..." follows
    bool needs_store = true;

    // The checks promise to change nothing.
    bool clears_debris() const { return needs_store && group != Group::checking && group != Group::hidden; }
};

std::vector<Command> all_commands();
// The command that `words` start with, whose name is then taken off them. Null when there is none.
const Command* take_command(const std::vector<Command>& commands, Strings& words);

// Throws a usage error for the first of these that was given.
void refuse_options(const Arguments& arguments, const Strings& names, const std::string& mode);

// Orders them as `sections` names them. The others come last, under `last_section`.
void put_in_sections(std::vector<Option>& options, const std::vector<std::pair<std::string, Strings>>& sections,
                     const std::string& last_section);

Option json_option();

Option arch_option();
// [SPEC], --cudnn, --with and --library-path, followed by `more`.
std::vector<Option> selection_options(const std::vector<Option>& more = {});
// The one of this name, which must be there.
Option& option_named(std::vector<Option>& options, const std::string& name);
Overrides read_overrides(const Context& context, const Arguments& arguments);

// The request that these options and the surroundings make. It prints the pin file's warnings.
Request read_request(const Context& context, const Arguments& arguments);

Option for_option();
// What --for asks for, with --cudnn and --library-path applied. It need not be installed yet.
Solution read_for(const Context& context, const Arguments& arguments);

// The value of an option such as --cuda; empty when it was not given.
Version read_version(const Arguments& arguments, const std::string& name);

// --gpu and --driver, then `more`.
std::vector<Option> machine_options(const std::vector<Option>& more);
bool is_for_another_machine(const Arguments& arguments);
// The machine that they describe; none when neither was given.
std::optional<Driver> read_described_driver(const Context& context, const Arguments& arguments);

}  // namespace cudaenv
