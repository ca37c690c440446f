// Follows a Makefile's variables, tests and includes, as far as that needs nothing to be run.
#include "core/plan.hpp"
#include "platform/host.hpp"
#include "project/native_readers.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

// Stands for what only running something would tell. So a value is known if it holds no $.
constexpr const char* unknown_value = "$?";
constexpr const char* selected_root = "$selected";

// Unlike a shell's, a comment goes on in a continued line.
std::vector<NumberedLine> make_lines(std::string_view text) {
    std::vector<NumberedLine> lines;
    std::size_t number = 0;
    bool continued = false;
    for (const auto& raw : physical_lines(text)) {
        throw_if_interrupted();
        ++number;
        if (!continued) lines.push_back({"", number});
        std::string& line = lines.back().text;
        line += replace_all(plain_ascii_forms(raw), "\t", " ");
        refuse_long_line(line);
        continued = raw.ends_with('\\');
        if (continued) line.back() = ' ';
    }
    for (auto& line : lines) line.text = std::string(trim(before(line.text, "#")));
    std::erase_if(lines, [](const NumberedLine& line) { return line.text.empty(); });
    return lines;
}

// The inside of the $(...) or ${...} that `text` starts with.
std::string_view make_reference(std::string_view text) {
    if (!text.starts_with("$(") && !text.starts_with("${")) return {};
    int depth = 0;
    for (std::size_t at = 1; at < text.size(); ++at) {
        if (text[at] == '(' || text[at] == '{') ++depth;
        if ((text[at] == ')' || text[at] == '}') && --depth == 0) return text.substr(2, at - 2);
    }
    return text.substr(2);
}

// The variable that `text` starts with, also inside a function, as in $(subst .,,$(ARCH)).
std::string make_variable_at(std::string_view text) {
    const std::string_view inside = make_reference(text);
    const std::size_t last = inside.rfind('$');
    const std::string name(last == std::string_view::npos ? inside : make_reference(inside.substr(last)));
    return is_valid_name(name) && !is_digit(name.front()) ? name : "";
}

struct MakeVariable {
    std::string text;
    std::string sure_text;  // without what was added under a test that is not understood
    Path file;
    std::size_t line = 0;
    bool names_code = false;  // then the place is that of the first architecture
    bool is_given = false;
    bool is_forced = false;  // by `override`, against the command line

    void extend(const std::string& piece, bool is_sure) {
        constexpr std::size_t longest_value = 4'000;
        if (is_sure && text.size() + piece.size() < longest_value) {
            text = std::string(trim(fmt::format("{} {}", text, piece)));
            sure_text += " " + piece;
        } else if (!text.ends_with(unknown_value)) {
            text += unknown_value;
        }
    }
};

struct MakeLine {
    Path file;
    NumberedLine line;
    Truth reached;
    std::string assigns;
    std::string value;
};

class Makefile {
public:
    Makefile(const OpenBuildFile& open, const Settings& given, Path folder) : open_(open), folder_(std::move(folder)) {
        for (const char* name : root_variables) variables_[name].text = selected_root;
        variables_["CXX"].text = "g++";
        variables_["CC"].text = "cc";
        for (const auto& [name, value] : given)
            variables_[name] = {.text = value, .sure_text = value, .is_given = true};
    }

    void read(const BuildText& source, int depth = 0) {
        bool in_macro = false;
        for (const auto& line : make_lines(source.text)) {
            throw_if_interrupted();
            const std::string_view word = before(before(line.text, " "), "(");
            const bool was_in_macro = std::exchange(in_macro, word == "define" || (in_macro && word != "endef"));
            if (was_in_macro || follow_test(line.text) || branches_.reached() == Truth::no) continue;
            if (word == "include" || word == "-include" || word == "sinclude") {
                include(after(line.text, " "), depth);
            } else {
                lines_.push_back({source.file, line, branches_.reached()});
                assign(lines_.back());
            }
        }
    }

    // A variable of such a name may as well hold a folder or an architecture.
    Settings switches() {
        Settings needed = switch_.needed();
        std::erase_if(needed, [&](const auto& setting) {
            return !holds(Strings{"", "0", "off", "false", "no", "n"},
                          lower(expand(fmt::format("$({})", setting.first))));
        });
        return needed;
    }

    void report(NativeBuild& build) {
        if (!example_.empty()) build.example = example_;
        for (const auto& line : lines_) {
            throw_if_interrupted();
            if (build.compiles.number == 0 && compiles(line)) build.compiles = line.line;
            report_numbers(line, build);
            report_compiler(line, build);
            report_root(line, build);
            const GpuCode code =
                line.assigns.empty() && line.reached == Truth::yes ? code_in_flags(line.line.text) : GpuCode();
            if (!code.empty()) add_fixed(build, {.file = line.file, .line = line.line.number, .code = code});
        }
        for (const auto& [name, variable] : variables_) report_flags(name, variable, build);
    }

private:
    std::string expand(std::string_view text, int depth = 0) {
        constexpr int deepest = 8;
        constexpr std::size_t most_expanded = std::size_t{4} << 20;
        expanded_bytes_ += text.size() + 1;
        if (depth > deepest || expanded_bytes_ > most_expanded) return unknown_value;
        std::string result;
        for (auto at = text.find('$'); at != std::string_view::npos; at = text.find('$')) {
            result += text.substr(0, at);
            const std::string_view inside = make_reference(text.substr(at));
            text.remove_prefix(std::min(text.size(), at + (inside.empty() ? 1 : inside.size() + 3)));
            if (inside.empty()) {
                result += '$';
            } else if (inside.starts_with("strip ")) {
                result += trim(expand(after(inside, " "), depth + 1));
            } else if (const auto found = variables_.find(inside); found != variables_.end()) {
                result += expand(found->second.text, depth + 1);
            } else if (!is_valid_name(inside)) {
                result += unknown_value;
            }
        }
        return result.append(text);
    }

    Truth truth_of(std::string_view word, std::string_view test) {
        const bool is_negated = word.starts_with("ifn");
        if (word.ends_with("def")) {
            const std::string name(test);
            const std::string value = expand(fmt::format("$({})", name));
            if (branches_.reached() != Truth::no) switch_.offer(name, "1", !value.empty());
            if (contains(value, unknown_value)) return Truth::unknown;
            return value.empty() == is_negated ? Truth::yes : Truth::no;
        }
        if (!test.starts_with('(') || !test.ends_with(')')) return Truth::unknown;
        test = test.substr(1, test.size() - 2);
        const std::string both = replace_all(expand(test), "\"", "");
        if (contains(both, "$")) return Truth::unknown;
        const std::string_view right = trim(after(both, ","));
        const bool is_equal = trim(before(both, ",")) == right;
        if (branches_.reached() != Truth::no && (means_on(right) || right.empty() || right == "0"))
            switch_.offer(make_variable_at(test), means_on(right) ? std::string(right) : "1",
                          is_equal == means_on(right));
        return is_equal == is_negated ? Truth::no : Truth::yes;
    }

    bool follow_test(std::string_view text) {
        const bool is_else = text == "else" || text.starts_with("else ");
        if (is_else) text = trim(after(text, "else"));
        const std::string_view word = before(before(text, " "), "(");
        const bool is_test = word == "ifeq" || word == "ifneq" || word == "ifdef" || word == "ifndef";
        const Truth test = is_test ? truth_of(word, trim(text.substr(word.size()))) : Truth::yes;
        if (is_else) branches_.otherwise(test);
        if (is_test && !is_else) branches_.open(test);
        if (word == "endif") branches_.close();
        return is_else || is_test || word == "endif";
    }

    void include(std::string_view names, int depth) {
        constexpr int deepest = 4;
        constexpr std::size_t most_includes = 50;
        for (const auto& name : flag_words(expand(names))) {
            if (depth == deepest || ++includes_ > most_includes) return;
            if (contains(name, "$")) continue;
            auto source = open_(folder_ / name);
            for (const char* ending : {".example", ".template", ".sample"}) {
                if (source) break;
                source = open_(folder_ / (name + ending));
                if (source) example_ = source->file;
            }
            if (source) read(*source, depth + 1);
        }
    }

    void assign(MakeLine& line) {
        std::string_view left = before(line.line.text, "=");
        if (left.size() == line.line.text.size() || left.empty()) return;
        const char kind = left.back();
        left = left.substr(0, left.find_last_not_of(":?+! ") + 1);
        const bool is_forced = left.starts_with("override ");
        if (is_forced || left.starts_with("export ")) left = trim(after(left, " "));
        if (!is_valid_name(left)) return;
        line.assigns = left;
        const bool is_set = variables_.contains(left);
        MakeVariable& variable = variables_[line.assigns];
        if ((variable.is_given && !is_forced) || (kind == '?' && is_set)) return;
        line.value = kind == '!' ? unknown_value : trim(after(line.line.text, "="));
        const std::string itself = fmt::format("$({})", left);
        const bool adds = kind == '+' || contains(line.value, itself);
        const std::string piece = replace_all(line.value, itself, "");
        const bool is_sure = line.reached == Truth::yes;
        const bool names_code = is_sure && !code_in_flags(piece).empty();
        if (!adds) variable = {};
        if (variable.line == 0 || (!variable.names_code && names_code)) {
            variable.file = line.file;
            variable.line = line.line.number;
        }
        variable.names_code = variable.names_code || names_code;
        variable.is_forced = variable.is_forced || is_forced;
        variable.extend(piece, is_sure);
    }

    // A Makefile that only asks nvcc for its version builds nothing.
    bool compiles(const MakeLine& line) {
        if (contains(line.line.text, "-lcuda")) return true;
        if (!line.assigns.empty() || !contains(lower(line.line.text), "nv")) return false;
        const std::string text = replace_all(line.line.text, "@", "");
        if (matches_any({"*--version*", "* -V*", "*echo *", "*which *", "$(info*", "$(error*", "$(warning*"}, text))
            return false;
        return matches_any({"nvcc *", "* nvcc -*", "*/nvcc *"}, expand(text)) ||
               matches_any({"$(NVCC) *", "${NVCC} *"}, text);
    }

    // What the command line may set `name` in place of.
    FixedValue overridable(FixedValue::Kind kind, const std::string& name, const MakeLine& user) {
        const auto found = variables_.find(name);
        const MakeVariable variable = found == variables_.end() ? MakeVariable() : found->second;
        const bool has_place = variable.line != 0 || variable.is_given;
        return {.kind = kind,
                .file = has_place ? variable.file : user.file,
                .line = has_place ? variable.line : user.line.number,
                .setting = variable.is_forced ? "" : name,
                .value = expand(variable.text)};
    }

    bool is_new(const std::string& name) { return !name.empty() && reported_.insert(name).second; }

    // As in sm_$(ARCH), or in $(foreach sm,$(SMS),...sm_$(sm)).
    void report_numbers(const MakeLine& line, NativeBuild& build) {
        const std::string& text = line.line.text;
        for (const std::string_view stem : {"=sm_$", "=compute_$", " sm_$"}) {
            const std::size_t at = text.find(stem);
            std::string name = at == std::string::npos ? "" : make_variable_at(text.substr(at + stem.size() - 1));
            const std::string_view loop = after(text, fmt::format("foreach {},", name));
            if (!loop.empty()) name = make_variable_at(trim(loop));
            if (!is_new(name)) continue;
            FixedValue fixed = overridable(FixedValue::Kind::architecture, name, line);
            const std::string flags = replace_all(text, "$", "50 ");
            fixed.code = code_in_list(fixed.value);
            if (code_in_flags(flags).ptx.empty()) fixed.code.ptx.clear();
            if (code_in_flags(flags).machine_code.empty()) fixed.code.machine_code.clear();
            if (fixed.code.empty()) fixed.value.clear();
            add_fixed(build, fixed);
        }
    }

    void report_flags(const std::string& name, const MakeVariable& variable, NativeBuild& build) {
        const GpuCode code = code_in_flags(variable.sure_text);
        if (code.empty()) return;
        FixedValue fixed = overridable(FixedValue::Kind::architecture, name, {});
        fixed.code = code;
        if (contains(fixed.value, "$")) fixed.setting.clear();
        add_fixed(build, fixed);
    }

    void report_compiler(const MakeLine& line, NativeBuild& build) {
        const std::string written = compiler_named_in(line.line.text);
        if (written.empty() || line.reached != Truth::yes || !is_new(written)) return;
        const std::string name = make_variable_at(written);
        FixedValue fixed = overridable(FixedValue::Kind::compiler, name, line);
        fixed.text = expand(written);
        if (fixed.text != fixed.value) fixed.setting.clear();
        add_fixed(build, fixed);
    }

    void report_root(const MakeLine& line, NativeBuild& build) {
        const std::string& text = line.line.text;
        // Whatever stands before /bin/nvcc is a toolkit, also /usr.
        const std::size_t nvcc = text.find("/bin/nvcc");
        const std::size_t start = nvcc == std::string::npos ? nvcc : text.rfind('$', nvcc);
        const bool is_in_front =
            start != std::string::npos && start + make_reference(text.substr(start)).size() + 3 == nvcc;
        if (const std::string name = is_in_front ? make_variable_at(text.substr(start)) : ""; is_new(name)) {
            FixedValue fixed = overridable(FixedValue::Kind::root, name, line);
            if (contains(fixed.value, "$")) fixed.value.clear();
            fixed.text = fixed.value;
            if (!variables_.contains(name) || !contains(expand(variables_[name].text), selected_root))
                add_fixed(build, fixed);
        }
        // An assignment that has no effect has no value.
        const std::string root = root_in(line.assigns.empty() ? text : line.value);
        if (root.empty() || contains(text, "$(wildcard") || contains(text, "$(if ") || contains(text, "$(or ")) return;
        const bool is_whole = !line.assigns.empty() && line.value.starts_with(root) && !contains(line.value, "$") &&
                              !contains(text, "+=") && !variables_[line.assigns].is_forced;
        if (!is_whole) return scan_fixed_line(line.file, line.line, Truth::unknown, build);
        if (is_new(line.assigns))
            add_fixed(build, {FixedValue::Kind::root, line.file, line.line.number, root, {}, line.assigns, line.value});
    }

    const OpenBuildFile& open_;
    Path folder_;
    std::map<std::string, MakeVariable, std::less<>> variables_;
    std::vector<MakeLine> lines_;
    Branches branches_;
    CudaSwitch switch_;
    Path example_;
    std::set<std::string> reported_;
    std::size_t expanded_bytes_ = 0;
    std::size_t includes_ = 0;
};

}  // namespace

void scan_make(const BuildText& top, const OpenBuildFile& open, const Settings& given, NativeBuild& build) {
    Makefile as_it_is(open, given, top.file.parent_path());
    as_it_is.read(top);
    const Settings switches = as_it_is.switches();
    if (switches.empty()) return as_it_is.report(build);
    append(build.switches, switches);
    Settings with_cuda = given;
    append(with_cuda, switches);
    Makefile turned_on(open, with_cuda, top.file.parent_path());
    turned_on.read(top);
    turned_on.report(build);
}

Statements read_makefile(std::string_view text, const std::string& file) {
    NativeBuild build;
    if (contains(lower(text), "cuda") || contains(lower(text), "nvcc") || contains(text, "sm_"))
        scan_make({file, std::string(text)}, open_nothing, {}, build);
    return statements_of_build(build);
}

}  // namespace cudaenv
