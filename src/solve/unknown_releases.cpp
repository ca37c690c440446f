#include "solve/unknown_releases.hpp"

#include "solve/frameworks.hpp"
#include "solve/index_rows.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

// The release that stands for a range which no table can judge; empty if it allows none.
Version release_standing_for(const VersionRange& range) {
    if (range.allows({last_release})) return {last_release};
    for (const auto& clause : range.clauses) {
        for (const auto& release : {clause.version, end_of(clause.version)}) {
            if (range.allows(release)) return release;
        }
    }
    return {};
}

class Learner {
public:
    Learner(const Knowledge& knowledge, const Demands& demands, const Question& question)
        : tables_(knowledge), demands_(demands), question_(question) {}

    Learned learn() {
        // A package that needs a framework may lead to a release of it that is unknown too.
        for (const auto& line : demands_.constraints) {
            if (is_first_of_its_kind(line, false) && !knows_dependent(line)) learn_dependent(line);
        }
        for (const auto& line : demands_.constraints) {
            if (is_first_of_its_kind(line, true)) learn_framework(line, line.range);
        }
        return std::move(learned_);
    }

private:
    const Knowledge& knowledge() const { return learned_.knowledge ? *learned_.knowledge : tables_; }

    void add(const Value& rows) { learned_.knowledge = knowledge().with(rows); }

    // Of the lines that could be put to an index. conda has releases of its own.
    bool is_first_of_its_kind(const Constraint& line, bool about_framework) {
        return line.framework != nullptr && (line.package == line.framework->text("name")) == about_framework &&
               line.on == Condition::On::release && !line.statement.from_conda && line.yields_to.empty() &&
               line.rank.authority < Authority::assumption && !line.range.text().empty() &&
               !release_standing_for(line.range).empty() && seen_.insert(line.package + line.range.text()).second;
    }

    // Also for a release that is older than all rows, of which an index says nothing useful.
    bool knows_dependent(const Constraint& line) const {
        const Rows rows = dependent_rows(knowledge(), line.package);
        const Version release = release_standing_for(line.range);
        bool is_older = true;
        for (const Value* row : rows) {
            const Version from = release_in(*row, "from");
            if (line.range.allows(from) || line.range.allows(end_of(release_in(*row, "to")))) return true;
            is_older = is_older && release < from;
        }
        return is_older || dependent_covering(rows, release) != nullptr;
    }

    bool knows_framework(const std::string& name, const VersionRange& range) const {
        const Rows builds = rows_about(knowledge(), "framework_build", name);
        const Releases listed = listed_releases(rows_about(knowledge(), "framework_release", name));
        const auto will_do = [&](const Version& one) {
            return range.allows(one) && is_known_release(builds, listed, one);
        };
        const auto has_end = [&](const Value* row) {
            return will_do(version_in(*row, "from")) || will_do(end_of(version_in(*row, "to")));
        };
        return std::ranges::any_of(builds, has_end) || will_do(release_standing_for(range)) ||
               std::ranges::any_of(listed, will_do);
    }

    // The row of the nearest known release before it; null when it is older than all.
    const Value* build_before(const std::string& name, const Version& release) const {
        const Value* nearest = nullptr;
        for (const Value* row : rows_about(tables_, "framework_build", name)) {
            const Version from = version_in(*row, "from");
            if (from <= padded(release) && (nearest == nullptr || from > version_in(*nearest, "from"))) nearest = row;
        }
        return nearest;
    }

    // Null when the index has no answer.
    template <class Ask>
    Value ask_index(const Constraint& line, const Ask& ask) {
        constexpr std::size_t most_questions = 8;
        if (!question_.index || ++questions_ > most_questions) return {};
        try {
            Value rows = ask();
            add(rows);
            learned_.notes.push_back("cudaenv's tables lack this release, so uv asked your index: " +
                                     rows.text("summary"));
            if (!question_.system().has_unix_builds)
                add_once(learned_.guesses,
                         std::string("the wheel for Windows is taken to need what the one for Linux needs"));
            return rows;
        } catch (const Error& error) {
            throw_if_interrupted();
            add_once(learned_.failures, fmt::format("your index gave no answer for {}: {}",
                                                    excerpt(line.statement.requirement.text), error.what()));
            return {};
        }
    }

    // The strongest line on this framework, or on a package that needs it, that passes the test.
    template <class Test>
    const Constraint* line_on(const Value* framework, const Test& test) const {
        const auto found = std::ranges::find_if(demands_.constraints, [&](const Constraint& line) {
            return line.framework == framework && line.rank.authority <= Authority::install_file &&
                   line.yields_to.empty() && test(line);
        });
        return found == demands_.constraints.end() ? nullptr : &*found;
    }

    VersionRange pythons() const {
        const auto line = std::ranges::find(demands_.constraints, python_package, &Constraint::package);
        return line == demands_.constraints.end() ? VersionRange() : line->range;
    }

    Version named_build(const Value* framework) const {
        const Constraint* line =
            line_on(framework, [](const Constraint& one) { return one.on == Condition::On::build; });
        return line == nullptr ? Version() : line->range.first_named().first(2);
    }

    Version trusted_cuda(const Value* framework) const {
        const Version named = named_build(framework);
        return named.size() > 1 || !question_.pin ? named : question_.pin->requirement.range.first_named();
    }

    // Its cuDNN is of the major that the release before it takes.
    void trust(const Constraint& line, const Version& release, const Version& cuda) {
        const std::string& name = line.framework->text("name");
        const Value* earlier = build_before(name, release);
        const Version cudnn = earlier == nullptr ? Version() : version_in(*earlier, "cudnn").first(1);
        const bool is_nightly = std::ranges::any_of(line.range.clauses, [](const auto& one) { return one.offset < 0; });
        const std::string number = shown_release(release).text();
        add(Value::object({{"framework_build", Value::list({Value::object(
                                                   {{"framework", name},
                                                    {"from", number},
                                                    {"to", number},
                                                    {"cuda", cuda.text()},
                                                    {"cuda_to", cuda.text()},
                                                    {"cudnn", text_or_null(cudnn.text())},
                                                    {"on_trust", true},
                                                    {"no_command", is_nightly || release[0] == last_release}})})}}));
        learned_.guesses.push_back(
            fmt::format("cudaenv does not know '{}', and takes it on trust that it needs CUDA {}",
                        excerpt(line.statement.requirement.text), cuda));
    }

    void learn_framework(const Constraint& line, const VersionRange& range) {
        const std::string& name = line.framework->text("name");
        if (knows_framework(name, range)) return;
        const Version named = named_build(line.framework);
        const Version release = release_standing_for(range);
        const auto ask = [&] {
            return framework_rows_from_index(knowledge(), question_, *line.framework, range, named.first(1), pythons());
        };
        const Value rows = build_before(name, release) == nullptr ? Value() : ask_index(line, ask);
        if (rows.is_null()) {
            // A number between those of known releases is most likely a slip, unless the user insists.
            const Rows newest = newest_builds(tables_, name);
            const bool is_later = !newest.empty() && !release.within({}, version_in(*newest.front(), "to"));
            const bool insists = question_.pin && question_.pin->file.empty() &&
                                 first_covering(rows_about(tables_, "framework_build", name), release) == nullptr;
            if (const Version cuda = trusted_cuda(line.framework); cuda.size() > 1 && (is_later || insists))
                trust(line, release, cuda);
        } else if (const Value& build = rows.rows("framework_build").front();
                   named.size() > 1 && !named.within(version_in(build, "cuda"), version_in(build, "cuda_to"))) {
            // The user's index has only the plain build.
            trust(line, version_in(build, "from"), named);
        }
    }

    void learn_dependent(const Constraint& line) {
        const std::string& name = line.framework->text("name");
        const auto limits = [&](const Constraint& one) {
            return one.on == Condition::On::release && one.package != line.package && one.range.has_ceiling();
        };
        const Constraint* beside =
            line_on(line.framework, [&](const Constraint& one) { return one.package == name && limits(one); });
        const Value rows = ask_index(line, [&] {
            return dependent_rows_from_index(knowledge(), question_, line,
                                             beside == nullptr ? VersionRange() : beside->range, pythons());
        });
        if (!rows.is_null()) return learn_framework(line, framework_range(rows.rows("dependent").front()));
        const Version cuda = trusted_cuda(line.framework);
        if (cuda.size() < 2 || line_on(line.framework, limits) != nullptr ||
            !pins_unknown_framework(knowledge(), line.package, release_standing_for(line.range)))
            return;
        // Its framework is then a release with no number.
        const std::string release = release_text(release_standing_for(line.range));
        add(Value::object(
            {{"dependent", Value::list({Value::object({{"package", line.package},
                                                       {"from", release},
                                                       {"to", release},
                                                       {"framework", name},
                                                       {"needs", between({last_release}, {}).text()}})})}}));
        trust(line, {last_release}, cuda);
    }

    const Knowledge& tables_;
    const Demands& demands_;
    const Question& question_;
    Learned learned_;
    std::set<std::string> seen_;
    std::size_t questions_ = 0;
};

}  // namespace

Learned learn_unknown_releases(const Knowledge& knowledge, const Demands& demands, const Question& question) {
    return Learner(knowledge, demands, question).learn();
}

Fixes ways_past_unknown_release() {
    return {by_hand("if you know its CUDA, give that to `cudaenv match` or `cudaenv sync`: --with cuda=VERSION"),
            by_hand("to find out, download the wheel and run `cudaenv inspect` on it")};
}

}  // namespace cudaenv
