#include "project/walk.hpp"

namespace cudaenv {
namespace {

// Packages that two lines of one purpose name differently count as one.
std::string purpose_of(const Statement& statement) {
    static const Strings with_any{"cudatoolkit", "pytorch-cuda", "cuda-version", "cpuonly",
                                  "cuda1*",      "cuda9*",       "cuda8*"};
    const Requirement& asked = statement.requirement;
    if (statement.kind == Statement::Kind::include) return "-r " + asked.address;
    if (statement.kind != Statement::Kind::requirement || matches_any(with_any, asked.package)) return "";
    if (asked.package == "pytorch") return "torch";
    return std::string(before(before(asked.package, "-gpu"), "-cu1"));
}

bool installs_everything(const Instruction& one) {
    return one.kind == Instruction::Kind::conda_file ||
           std::ranges::count(one.statements, Statement::Kind::include, &Statement::kind) > 0;
}

bool makes_environment(const Instruction& one) {
    return one.kind == Instruction::Kind::conda_file || (!one.statements.empty() && holds(one.words, "create"));
}

bool only_makes_environment(const Instruction& one) {
    return one.statements.size() == 1 && one.statements.front().requirement.package == "python";
}

bool run_same_build(const Instruction& one, const Instruction& other) {
    if (one.kind != Instruction::Kind::build || other.kind != one.kind || other.folder != one.folder) return false;
    const Strings first = bare_command(other.words);
    const Strings second = bare_command(one.words);
    return first.front() == second.front() && shell_script_in(first) == shell_script_in(second) &&
           !holds(second, "install") && !holds(second, "--install") && !holds(second, "--build");
}

bool asks_for_gpu(const Offer& offer) {
    const std::string text = lower(join(offer.instruction.words, " "));
    return offer.setting.is_for_gpu || matches_any({"*cuda*", "*gpu*", "*cublas*"}, text);
}

bool is_for_other_hardware(const Instruction& one) {
    return std::ranges::any_of(one.statements, [](const Statement& statement) {
        const Requirement& asked = statement.requirement;
        if (statement.kind == Statement::Kind::requirement)
            return asked.is_without_cuda() || asked.package == "cpuonly";
        return statement.kind != Statement::Kind::index && names_other_hardware(asked.address);
    });
}

// Takes the offers in their order, and keeps each that adds something to those before it.
class Chooser {
public:
    explicit Chooser(const std::vector<Offer>& offers)
        : has_setup_section_(std::ranges::any_of(offers, [](const Offer& offer) {
              return offer.headings.is_setup && !offer.setting.is_aside && !offer.setting.is_optional;
          })) {
        for (const auto& offer : offers) consider(offer);
    }

    Recipe recipe() const {
        Recipe recipe;
        for (const auto& offer : kept_) recipe.push_back(offer.instruction);
        return recipe;
    }

private:
    // An alternative is taken only in the place of a way that was not.
    bool is_open(const Offer& offer) {
        const bool goes_on = offer.setting.is_alternative && is_in_alternative_ && offer.section == section_ &&
                             (offer.headings.is_alternative || offer.block == block_);
        if (!goes_on) is_way_open_ = !offer.setting.is_alternative || !was_taken_;
        is_in_alternative_ = offer.setting.is_alternative;
        block_ = offer.block;
        section_ = offer.section;
        return is_way_open_;
    }

    void consider(Offer offer) {
        if (!is_open(offer)) return;
        if (offer.is_refused || offer.setting.is_aside || is_for_other_hardware(offer.instruction)) {
            was_taken_ = was_taken_ && !kept_.empty() &&
                         (offer.is_refused ? kept_.back().block == offer.block : kept_.back().setting.is_for_gpu);
            return;
        }
        if (!weigh(offer)) return;
        was_taken_ = true;
        if (is_other_way(offer)) closed_block_ = offer.block;
        if (offer.block != closed_block_ && !is_repeat(offer)) keep(offer);
    }

    // Says whether it is optional. False when it is no part of setting up.
    bool weigh(Offer& offer) const {
        Instruction& one = offer.instruction;
        const bool is_elsewhere = has_setup_section_ && !offer.headings.is_setup;
        if (one.kind == Instruction::Kind::build) {
            one.is_optional = offer.setting.is_optional;
            return !is_elsewhere || !has_kept(one.kind) || has_built_in(offer.block) || asks_for_gpu(offer);
        }
        // Many call the environment optional, and do not mean its Python.
        const bool is_needed =
            one.kind == Instruction::Kind::submodules || (!is_elsewhere && only_makes_environment(one));
        one.is_optional = (one.is_optional || offer.setting.is_optional || is_elsewhere) && !is_needed;
        return one.kind != Instruction::Kind::other || !is_elsewhere;
    }

    bool has_kept(Instruction::Kind kind) const {
        return std::ranges::any_of(kept_, [&](const Offer& offer) { return offer.instruction.kind == kind; });
    }

    bool is_other_way(const Offer& offer) {
        const Instruction& one = offer.instruction;
        const auto differ = [](const Setting& left, const Setting& right) {
            return !left.tool.empty() && !right.tool.empty() && left.tool != right.tool;
        };
        const auto rival = std::ranges::find_if(kept_, [&](const Offer& earlier) {
            const Instruction& other = earlier.instruction;
            if (earlier.block == offer.block || other.is_optional) return false;
            if (makes_environment(one) && makes_environment(other)) return has_installed();
            if (installs_everything(other) && differ(earlier.headings, offer.headings)) return true;
            if (installs_everything(one) && installs_everything(other)) return differ(earlier.setting, offer.setting);
            return run_same_build(one, other) && !has_built_in(offer.block);
        });
        if (rival == kept_.end()) return false;
        if (one.kind != Instruction::Kind::build || one.is_optional || !asks_for_gpu(offer) || asks_for_gpu(*rival))
            return true;
        // The plain build mostly comes first, and the one for the GPU after it.
        const std::size_t block = rival->block;
        std::erase_if(kept_, [&](const Offer& old) { return old.block == block && old.instruction.kind == one.kind; });
        return false;
    }

    bool has_built_in(std::size_t block) const {
        return !kept_.empty() && kept_.back().block == block &&
               kept_.back().instruction.kind == Instruction::Kind::build;
    }

    // An environment that holds only Python is no way yet.
    bool has_installed() const {
        return std::ranges::any_of(kept_, [](const Offer& offer) {
            return offer.instruction.kind != Instruction::Kind::other && !only_makes_environment(offer.instruction);
        });
    }

    bool is_repeat(const Offer& offer) {
        const Instruction& one = offer.instruction;
        if (one.kind == Instruction::Kind::other && named_.contains(offer.dependency)) return true;
        // It says again, with no `cd`, how to build the package before it.
        if (one.kind == Instruction::Kind::other && offer.dependency.empty() && holds(one.words, "setup.py"))
            return has_kept(Instruction::Kind::local_package);
        if (one.kind == Instruction::Kind::packages) return !names_something_new(one);
        return std::ranges::any_of(kept_, [&](Offer& earlier) { return merges_into(earlier, offer); });
    }

    static bool merges_into(Offer& earlier, const Offer& offer) {
        const Instruction& one = offer.instruction;
        Instruction& other = earlier.instruction;
        if (other.kind != one.kind || (other.is_optional && !one.is_optional)) return false;
        if (one.kind == Instruction::Kind::submodules || one.kind == Instruction::Kind::conda_file) return true;
        if (one.target.empty())
            return other.words == one.words && other.folder == one.folder && earlier.dependency == offer.dependency;
        if (other.target != one.target) return false;
        other.is_editable = other.is_editable || (one.is_editable && earlier.block == offer.block);
        return one.extras.empty() || one.extras == other.extras;
    }

    // A version for a package that had none is new too.
    bool names_something_new(const Instruction& one) const {
        bool names_any = false;
        for (const auto& statement : one.statements) {
            const std::string purpose = purpose_of(statement);
            if (purpose.empty()) continue;
            names_any = true;
            const auto earlier = named_.find(purpose);
            if (earlier == named_.end() || (!earlier->second && !statement.requirement.range.clauses.empty()))
                return true;
        }
        return !names_any;
    }

    void keep(const Offer& offer) {
        kept_.push_back(offer);
        if (offer.instruction.is_optional) return;
        for (const auto& statement : offer.instruction.statements) {
            if (const std::string purpose = purpose_of(statement); !purpose.empty())
                named_[purpose] |= !statement.requirement.range.clauses.empty();
        }
    }

    bool has_setup_section_;
    std::vector<Offer> kept_;
    std::map<std::string, bool> named_;  // and whether with a version
    std::size_t section_ = 0;
    std::size_t block_ = 0;
    std::size_t closed_block_ = 0;
    bool is_in_alternative_ = false;
    bool is_way_open_ = true;
    bool was_taken_ = false;  // the last way before this one
};

}  // namespace

Recipe one_way_among(const std::vector<Offer>& offers) {
    return Chooser(offers).recipe();
}

}  // namespace cudaenv
