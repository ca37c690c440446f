#include "solve/meaning.hpp"

#include "core/choice.hpp"
#include "knowledge/hardware.hpp"
#include "solve/frameworks.hpp"

namespace cudaenv {
namespace {

using Kind = Statement::Kind;
using Topic = Rank::Topic;
using Use = Constraint::Use;
using On = Condition::On;

class Interpreter {
public:
    Interpreter(const Knowledge& knowledge, const Statement& statement, const ProjectFile& file, Authority authority)
        : knowledge_(knowledge),
          statement_(statement),
          asked_(statement.requirement),
          file_(file),
          authority_(authority) {
        const Kind kind = statement.kind;
        if (kind == Kind::requirement || kind == Kind::constraint || kind == Kind::replacement || kind == Kind::mention)
            read_package();
        if (kind == Kind::index || kind == Kind::only_index) read_index();
        if (kind == Kind::image) read_image();
        if (kind == Kind::architecture) read_architecture();
        if (kind == Kind::unreadable) read_unreadable();
        if (kind == Kind::compiles) meaning_.compiles = true;
    }

    const Meaning& meaning() const { return meaning_; }

private:
    const std::vector<Value>& rows(const std::string& table) const { return knowledge_.rows("packages", table); }
    bool is_typed() const { return statement_.file.empty(); }
    bool is_locked() const { return file_.kind == FileKind::lock; }
    // What only a README's or an image's `conda install` names is installed with pip.
    bool is_installed_by_conda() const { return statement_.from_conda && authority_ <= Authority::optional_group; }
    // A lock also holds what no one installs here, and its tool has resolved it already.
    bool installs() const { return authority_ <= Authority::install_file && !is_locked(); }

    Constraint& add(const std::string& package, VersionRange range, Topic topic) {
        Constraint& constraint = meaning_.constraints.emplace_back();
        constraint.package = package;
        constraint.range = std::move(range);
        constraint.rank = {authority_, topic};
        constraint.is_hard = is_typed() ? topic != Topic::hint : installs() && topic <= Topic::index_or_conda;
        constraint.statement = statement_;
        constraint.statement.from_conda = is_installed_by_conda();
        constraint.file = &file_;
        return constraint;
    }

    Topic own_topic() const { return statement_.from_conda ? Topic::index_or_conda : Topic::wheel; }

    Constraint& add_framework(const Value& framework, VersionRange range, Topic topic, Use use = Use::not_shown) {
        Constraint& constraint = add(framework.text("name"), std::move(range), topic);
        const bool asks_for_it = installs() && statement_.kind != Kind::constraint && authority_ != Authority::pin;
        constraint.framework = &framework;
        if (framework.flag("stays_with_conda")) constraint.statement.from_conda = statement_.from_conda;
        constraint.use = std::min(use, authority_ == Authority::prose ? Use::possible
                                       : asks_for_it                  ? Use::named
                                                                      : Use::implied);
        return constraint;
    }

    void add_cuda(const Version& cuda, Topic topic = Topic::cuda) {
        if (!cuda.empty()) add(cuda_package, whole_series(cuda.first(2)), topic);
    }

    void add_build(const Value& framework, const Version& cuda) {
        if (statement_.from_conda) return add_cuda(asked_.cuda());
        if (!cuda.empty()) add_framework(framework, whole_series(cuda), Topic::wheel).on = On::build;
    }

    // The one whose builds an index picks, unless it is marked as another's.
    const Value& usual_framework() const {
        return *std::ranges::find_if(knowledge_.rows("frameworks", "framework"),
                                     [](const Value& row) { return row.flag("index_picks_build"); });
    }

    bool is_for_cpu(const Value& framework) const {
        const bool is_cpu_package = matches_any(framework.texts("cpu_packages"), asked_.package);
        return asked_.is_without_cuda() || (is_cpu_package && !(statement_.from_conda && !asked_.cuda().empty()));
    }

    Use use_of(const Value& framework) const {
        const bool names_cuda = contains(asked_.package + asked_.range.local + join(asked_.extras, ","), "cu");
        if (names_cuda || is_typed()) return Use::named;
        if (framework.flag("mostly_for_cpu")) return Use::not_shown;
        return framework.flag("often_for_cpu") ? Use::possible : Use::named;
    }

    bool is_built_from_source(const Value& row) const {
        const bool is_wheel = contains(asked_.address, ".whl") || !asked_.cuda().empty() || statement_.from_conda;
        return statement_.kind == Kind::requirement && !is_wheel &&
               (!row.flag("only_by_address") || !asked_.address.empty()) &&
               matches_any(row.texts("packages"), asked_.package);
    }

    void read_extension() {
        for (const auto& row : rows("built_from_source")) {
            if (!is_built_from_source(row)) continue;
            meaning_.is_extension = true;
            meaning_.compiles =
                meaning_.compiles || authority_ == Authority::install_file || !row.flag("often_optional");
        }
        if (statement_.kind == Kind::requirement && !is_installed_by_conda() && !contains(asked_.address, ".whl") &&
            row_listing(rows("built_wheels"), asked_.package) != nullptr)
            meaning_.is_extension = true;
    }

    void read_package() {
        read_extension();
        const bool is_asked_for = statement_.kind == Kind::requirement;
        meaning_.may_call_nvcc = is_asked_for && authority_ == Authority::install_file && !asked_.is_without_cuda() &&
                                 std::ranges::any_of(rows("calls_nvcc"), [&](const Value& row) {
                                     return row.text("package") == asked_.package;
                                 });
        meaning_.has_ceiling =
            authority_ == Authority::install_file && !asked_.range.clauses.empty() &&
            std::ranges::any_of(knowledge_.rows("frameworks", "framework_ceiling"), [&](const Value& row) {
                return before(row.text("requirement"), "<") == asked_.package;
            });
        if (asked_.package == "python") {
            add(python_package, asked_.range, Topic::index_or_conda);
        } else if (const Value* framework = find_framework(knowledge_, asked_.package)) {
            read_framework(*framework);
        } else if (const Value* dependent = dependent_row(asked_.package)) {
            read_dependent(*dependent);
        } else if (const Value* row = row_listing(rows("cuda_package"), asked_.package)) {
            read_cuda_package(*row);
        } else if (!asked_.package.starts_with("nvidia-") && !is_locked()) {
            // Such as spconv-cu118. NVIDIA's own wheels of one major may be mixed, and so say little.
            add_cuda(asked_.cuda(), Topic::hint);
        }
    }

    void read_framework(const Value& framework) {
        if (is_for_cpu(framework)) {
            meaning_.cpu_build_of = &framework;
            return;
        }
        VersionRange range =
            matches_any(framework.texts("versioned_apart"), asked_.package) ? VersionRange() : asked_.range;
        if (const Value* ended = row_listing(rows("ended_package"), asked_.package);
            ended != nullptr && !statement_.from_conda)
            range = range.and_also(between({}, version_in(*ended, "to")));
        add_framework(framework, range, own_topic(), use_of(framework));
        add_build(framework, asked_.cuda());
        if (!statement_.from_conda && is_locked() && asked_.range.local.empty() && framework.flag("index_picks_build"))
            add_framework(framework, {}, Topic::doubtful).on = On::plain_build;
        // As in +cuda11.cudnn86, which is 8.6, and cudnn805, which is 8.0.5.
        const std::string cudnn =
            Version::leading(after(asked_.range.local + join(asked_.extras, ","), "cudnn")).first(1).text();
        if (cudnn.size() > 1 && !statement_.from_conda)
            add(cudnn_name, whole_series(Version::leading(fmt::format("{}.{}", cudnn[0], cudnn[1]))), Topic::hint);

        const Version rewrite = version_in(framework, "rewritten_in");
        const auto is_older_floor = [&](const VersionRange::Clause& clause) {
            return clause.comparison.starts_with('>') && clause.version < rewrite;
        };
        if (!is_typed() && !asked_.range.has_ceiling() && std::ranges::any_of(asked_.range.clauses, is_older_floor))
            add_framework(framework, {{{.comparison = "<", .version = rewrite}}}, Topic::hint).rank.authority =
                Authority::assumption;
    }

    const Value* dependent_row(const std::string& package) const {
        const auto found = dependent_rows(knowledge_, package);
        return found.empty() ? nullptr : found.front();
    }

    void read_dependent(const Value& row) {
        const Value* framework = framework_named(knowledge_, row.text("framework"));
        if (framework == nullptr || asked_.is_without_cuda()) return;
        // What is built from an address suits the framework that it finds, and a nightly build suits another nightly.
        const bool is_nightly =
            std::ranges::any_of(asked_.range.clauses, [](const auto& one) { return one.offset < 0; });
        const bool has_needs =
            row.has("needs") && !is_nightly && (!asked_.range.clauses.empty() || asked_.address.empty());
        const bool limits = has_needs && asked_.range.has_ceiling();
        // A wheel such as 2.6.3+cu123torch2.4 names its framework's release, and runs with any CUDA of its major.
        const Version built_for = Version::leading(after(asked_.range.local, framework->texts("packages").front()));
        add_framework(*framework, built_for.size() < 2 ? VersionRange() : whole_series(built_for),
                      has_needs ? own_topic() : Topic::hint, limits || is_typed() ? Use::named : Use::implied);
        add_build(*framework, asked_.cuda().first(holds(framework->texts("same_index"), asked_.package) ? 2 : 1));
        if (!has_needs || (!limits && authority_ == Authority::optional_group)) return;
        Constraint& itself = add(asked_.package, asked_.range.with_posts(), own_topic());
        itself.framework = framework;
        itself.needs_package = statement_.kind == Kind::requirement;
    }

    void read_cuda_package(const Value& row) {
        const std::string& gives = row.text("gives");
        if (gives == "cudnn") add(cudnn_name, asked_.range, Topic::cuda).needs_package = !asked_.range.clauses.empty();
        meaning_.brings_nvcc = row.flag("with_nvcc") && is_installed_by_conda() && statement_.kind == Kind::requirement;
        if (gives == "no cuda") meaning_.cpu_build_of = framework_named(knowledge_, row.text("framework"));
        VersionRange range = gives == "cuda by name" ? VersionRange() : asked_.range;
        if (const Version named = cuda_in(asked_.package); !named.empty()) range = range.and_also(whole_series(named));
        if (!gives.starts_with("cuda") || range.clauses.empty()) return;
        add(cuda_package, range, Topic::cuda).needs_package = statement_.kind != Kind::constraint;
        // In a freeze, it came with the framework's wheel.
        if (asked_.package.starts_with("nvidia-") && asked_.range.has_ceiling() && installs())
            add_framework(usual_framework(), range, Topic::doubtful).on = On::build;
    }

    void read_unreadable() {
        const Value* framework = find_framework(knowledge_, asked_.package);
        const VersionRange no_release = between({1}, {0});
        if (framework != nullptr && !is_for_cpu(*framework))
            add_framework(*framework, no_release, own_topic(), use_of(*framework));
        std::string text = lower(asked_.text);
        std::ranges::replace_if(
            text, [](char c) { return !is_letter(c) && !is_digit(c) && c != '-'; }, ' ');
        meaning_.is_unclear = std::ranges::any_of(split(text, ' '), [&](const std::string& word) {
            const Value* dependent = dependent_row(word);
            return matches_any({"cuda*", "cudnn*"}, word) || !cuda_in(word).empty() ||
                   find_framework(knowledge_, word) != nullptr || (dependent != nullptr && dependent->has("needs"));
        });
    }

    void read_index() {
        const std::string address = lower(asked_.address);
        const Value* marked = row_listing(knowledge_.rows("frameworks", "framework"), address, "index_marks");
        const Value* framework = marked;
        if (const Value* dependent = dependent_row(asked_.package)) {
            framework = framework_named(knowledge_, dependent->text("framework"));
        } else if (!asked_.package.empty()) {
            framework = find_framework(knowledge_, asked_.package);
        } else if (marked == nullptr) {
            framework = &usual_framework();
        }
        if (framework == nullptr) return;
        const bool looks_nowhere_else = statement_.kind == Kind::only_index || !asked_.package.empty();
        if (const Version cuda = cuda_in(address); !cuda.empty()) {
            const Topic topic = looks_nowhere_else ? Topic::index_or_conda : Topic::doubtful;
            add_framework(*framework, whole_series(cuda), topic, marked == nullptr ? Use::not_shown : Use::possible)
                .on = On::build;
        } else if (names_other_hardware(address) && looks_nowhere_else) {
            meaning_.cpu_build_of = framework;
        }
    }

    void read_architecture() {
        const auto known = find_architecture(knowledge_, Version::leading(asked_.text));
        if (!known) return;
        Constraint& builds_for_it = add(cuda_package, between(known->first_toolkit, known->last_toolkit), Topic::hint);
        builds_for_it.needs_package = !known->last_toolkit.empty();
        builds_for_it.statement.requirement.text = "builds for compute capability " + asked_.text;
    }

    void read_image() {
        const std::string image = lower(before(asked_.text, "@"));
        const std::string name = image.substr(0, image.rfind(':'));
        const std::string tag = image.substr(name.size());
        const Version leading = Version::leading(after(tag, ":"));
        Version cuda = cuda_in(tag);
        if (const Value* row = row_listing(rows("image"), name, "names");
            row != nullptr && !names_other_hardware(tag)) {
            const std::string& tag_is = row->text("tag");
            if (tag_is == "cuda") cuda = leading;
            for (const auto& month : rows("monthly_image")) {
                if (tag_is == "month" && leading.size() > 1 && row_covers(month, leading))
                    cuda = version_in(month, "cuda");
            }
            meaning_.is_unknown_image = tag_is == "month" && leading.size() > 1 && cuda.empty();
            if (const Value* framework = framework_named(knowledge_, row->text_or("framework")))
                add_framework(*framework, whole_series(tag_is == "release" ? leading : Version()), Topic::wheel,
                              Use::implied);
        }
        add_cuda(cuda);
        if (const Version cudnn = Version::leading(after(tag, "cudnn")); !cudnn.empty())
            add(cudnn_name, whole_series(cudnn), Topic::cuda);
    }

    const Knowledge& knowledge_;
    const Statement& statement_;
    const Requirement& asked_;
    const ProjectFile& file_;
    Authority authority_;
    Meaning meaning_;
};

}  // namespace

const ProjectFile& no_file() {
    static const ProjectFile file{.kind = FileKind::lock};
    return file;
}

Constraint any_release_for(Constraint line) {
    line.range = line.statement.requirement.range = {};
    line.statement.from_conda = false;
    line.from = Constraint::From::inference;
    return line;
}

Constraint line_on_framework(const Value& framework, VersionRange range, Authority authority, Statement statement) {
    Constraint line;
    line.package = framework.text("name");
    line.range = std::move(range);
    line.rank = {authority};
    line.framework = &framework;
    line.statement = std::move(statement);
    line.file = &no_file();
    line.from = Constraint::From::inference;
    return line;
}

Meaning meaning_of(const Knowledge& knowledge, const Statement& statement, const ProjectFile& file,
                   Authority authority) {
    throw_if_interrupted();
    return Interpreter(knowledge, statement, file, authority).meaning();
}

}  // namespace cudaenv
