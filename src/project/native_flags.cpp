// What the readers of all build tools share: nvcc's flags, the names of switches, and branches.
#include "project/native_readers.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

// A file may not make the sets grow without end.
bool is_plausible(const CodeTarget& target) {
    return target.capability[0] >= 1 && target.capability[0] < 30 && target.capability[1] < 10;
}

bool is_in_word(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

// Each `stem` that is followed by a number, with the text before it and the character after it.
void for_each_target(std::string_view text, std::string_view stem,
                     const std::function<void(const CodeTarget&, std::string_view, char)>& visit) {
    for (auto at = text.find(stem); at != std::string_view::npos; at = text.find(stem, at + 1)) {
        constexpr std::size_t longest = 16;
        const std::string_view rest = text.substr(at, longest);
        const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_in_word));
        const char next = word.size() < rest.size() ? rest[word.size()] : ' ';
        const CodeTarget target = CodeTarget::leading(word);
        const bool is_whole = word.size() == stem.size() + target.text().size() - 1 && next != '.';
        if (is_plausible(target) && is_whole && (at == 0 || !is_in_word(text[at - 1])))
            visit(target, text.substr(0, at), next);
    }
}

}  // namespace

GpuCode code_in_flags(std::string_view text) {
    GpuCode code;
    // -arch=sm_86 alone gives PTX too.
    const bool lists_code = contains(text, "code") || contains(text, ":sm_") || contains(text, ":compute_");
    for_each_target(text, "sm_", [&](const CodeTarget& target, std::string_view, char) {
        code.machine_code.insert(target);
        if (!lists_code) code.ptx[target] = {};
    });
    for_each_target(text, "compute_", [&](const CodeTarget& target, std::string_view lead, char next) {
        const bool is_only_a_stage = next == ':' || (lists_code && lead.ends_with("arch="));
        if (!is_only_a_stage) code.ptx[target] = {};
    });
    return code;
}

GpuCode code_in_list(std::string_view text) {
    GpuCode code;
    for (const auto& word : flag_words(replace_all(text, ",", " "))) {
        const auto target = CodeTarget::parse(before(before(word, "-"), "+"));
        if (!target || !is_plausible(*target)) return {};
        if (!word.ends_with("-virtual")) code.machine_code.insert(*target);
        if (!word.ends_with("-real")) code.ptx[*target] = {};
    }
    return code;
}

Strings flag_words(std::string_view text) {
    Strings words = split(replace_all(text, ";", " "), ' ');
    std::erase(words, "");
    return words;
}

Strings without_architecture_flags(const Strings& words) {
    static const Strings flags{"-gencode", "--generate-code", "-arch", "--gpu-architecture", "-code", "--gpu-code"};
    Strings others;
    for (std::size_t at = 0; at < words.size(); ++at) {
        if (!holds(flags, before(words[at], "="))) {
            others.push_back(words[at]);
        } else if (!contains(words[at], "=")) {
            ++at;
        }
    }
    return others;
}

int rank_as_cuda_switch(std::string_view name) {
    static const Strings fillers = split("use with enable enabled build have support backend", ' ');
    static const Strings no_prefixes =
        split("no non not without disable* skip static shared force test* debug* example* multi system native", ' ');
    Strings words = split(normal_name(name), '-');
    std::erase_if(words, [](const std::string& word) { return holds(fillers, word); });
    // The first may be the project's name.
    if (words.size() == 2 && !matches_any(no_prefixes, words.front())) words.erase(words.begin());
    if (words.size() != 1) return 0;
    return words.front() == "cuda" ? 2 : static_cast<int>(words.front() == "gpu");
}

bool means_on(std::string_view value) {
    return holds(Strings{"1", "on", "true", "yes", "y", "enabled"}, lower(value));
}

void CudaSwitch::offer(const std::string& name, const std::string& on, bool is_on) {
    const int rank = is_valid_name(name) ? rank_as_cuda_switch(name) : 0;
    if (rank <= rank_) return;
    rank_ = rank;
    needed_ = is_on ? Settings() : Settings{{name, on}};
}

Truth opposite_of(Truth truth) {
    if (truth == Truth::unknown) return truth;
    return truth == Truth::yes ? Truth::no : Truth::yes;
}

void Branches::open(Truth test) {
    levels_.push_back({reached(), test, std::min(reached(), test)});
}

void Branches::otherwise(Truth test) {
    if (levels_.empty()) return;
    Level& level = levels_.back();
    level.reached = std::min({level.outside, opposite_of(level.taken), test});
    level.taken = std::max(level.taken, test);
}

void Branches::close() {
    if (!levels_.empty()) levels_.pop_back();
}

std::string compiler_named_in(std::string_view flags) {
    constexpr std::string_view marks = " =;,\"'";
    for (const char* option : {"-ccbin", "--compiler-bindir"}) {
        std::string_view rest = after(flags, option);
        if (rest.empty() || !contains(marks, rest.substr(0, 1))) continue;
        rest.remove_prefix(std::min(rest.find_first_not_of(marks), rest.size()));
        const std::string_view word = rest.substr(0, rest.find_first_of(marks));
        return std::string(contains(word, "(") ? word : before(word, ")"));
    }
    return {};
}

std::string root_in(std::string_view code) {
    for (std::string stem : {"/usr/local/cuda", "/opt/cuda"}) {
        if (!contains(code, stem)) continue;
        const std::string_view rest = after(code, stem);
        const Version version = rest.starts_with('-') ? Version::leading(rest.substr(1)) : Version();
        if (!version.empty()) return stem + "-" + version.text();
        if (rest.empty() || (!is_letter(rest.front()) && rest.front() != '-')) return stem;
    }
    return {};
}

bool is_fallback(std::string_view code) {
    const bool names_ours = matches_any({"*CUDA_HOME*", "*CUDA_PATH*", "*CUDA_ROOT*", "*CUDAToolkit_ROOT*"}, code);
    return (names_ours && matches_any({"*?=*", "*:-*", "*environ*", "*getenv*", "*ENV*", "*env::var*"}, code)) ||
           matches_any({"*PATHS *", "*HINTS *"}, code);
}

void add_fixed(NativeBuild& build, FixedValue value) {
    constexpr std::size_t most_fixed = 200;
    constexpr std::size_t longest_value = 2'000;
    if (value.value.size() > longest_value || without_secrets(value.value) != value.value) value.setting.clear();
    if (const std::string shown = excerpt(value.text, longest_value); shown != value.text) {
        value.text = shown;
        value.setting.clear();
    }
    if (value.setting.empty()) value.value.clear();
    if (build.fixed.size() < most_fixed) build.fixed.push_back(std::move(value));
}

void scan_fixed_line(const Path& file, const NumberedLine& line, Truth reached, NativeBuild& build) {
    static const Strings searching{"*-I*", "*-L*", "*include*", "*link_directories*", "*link-search*", "*'nvcc'*"};
    using Kind = FixedValue::Kind;
    if (reached == Truth::no) return;
    if (const std::string root = root_in(line.text); !root.empty() && !is_fallback(line.text)) {
        const bool runs_from_it = contains(line.text, root + "/bin") && !contains(line.text, "'nvcc'");
        add_fixed(build, {.kind = Kind::root,
                          .file = file,
                          .line = line.number,
                          .text = root,
                          .is_only_searched = !runs_from_it && matches_any(searching, line.text)});
    }
    if (reached != Truth::yes) return;
    if (const GpuCode code = code_in_flags(line.text); !code.empty())
        add_fixed(build, {.file = file, .line = line.number, .code = code});
    if (const std::string compiler = compiler_named_in(line.text); !compiler.empty())
        add_fixed(build, {Kind::compiler, file, line.number, compiler});
}

std::optional<BuildText> open_nothing(const Path& /*file*/) {
    return std::nullopt;
}

Statements statements_of_build(const NativeBuild& build) {
    Found found;
    if (build.compiles.number != 0)
        found.add(statement_about(Statement::Kind::compiles, excerpt(build.compiles.text), build.compiles.number));
    std::map<Version, std::size_t> named;
    for (const auto& fixed : build.fixed) {
        for (const auto& target : fixed.code.machine_code) named.try_emplace(target.capability, fixed.line);
        for (const auto& [target, language] : fixed.code.ptx) named.try_emplace(target.capability, fixed.line);
    }
    for (const auto& [capability, line] : named) {
        if (capability == named.begin()->first || capability == named.rbegin()->first)
            found.add(statement_about(Statement::Kind::architecture, capability.text(), line));
    }
    return found.take();
}

}  // namespace cudaenv
