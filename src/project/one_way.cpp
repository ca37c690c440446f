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
    void consider(Offer offer) {
        Instruction& one = offer.instruction;
        const bool is_elsewhere = has_setup_section_ && !offer.headings.is_setup;
        const bool starts_way = !offer.setting.is_alternative || !is_in_alternative_ ||
                                (!offer.headings.is_alternative && offer.block != block_) || offer.section != section_;
        // An alternative is taken only in the place of a way that was not.
        if (starts_way) is_way_open_ = !offer.setting.is_alternative || !was_taken_;
        is_in_alternative_ = offer.setting.is_alternative;
        block_ = offer.block;
        section_ = offer.section;
        if (!is_way_open_) return;
        if (offer.is_refused || offer.setting.is_aside || is_for_other_hardware(one)) {
            was_taken_ = was_taken_ && !kept_.empty() &&
                         (offer.is_refused ? kept_.back().block == offer.block : kept_.back().setting.is_for_gpu);
            return;
        }
        one.is_optional = (offer.setting.is_optional || is_elsewhere) && one.kind != Instruction::Kind::submodules;
        if (one.kind == Instruction::Kind::other && is_elsewhere) return;
        // An example often builds the program that it runs.
        if (one.kind == Instruction::Kind::build && !offer.setting.is_optional && !has_kept(one.kind))
            one.is_optional = false;
        was_taken_ = true;
        if (is_other_way(offer)) closed_block_ = offer.block;
        if (offer.block != closed_block_ && !is_repeat(offer)) keep(offer);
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
            return one.kind == Instruction::Kind::build && other.kind == one.kind && other.folder == one.folder &&
                   !holds(one.words, "install") && !holds(one.words, "--build") && !has_built_in(offer.block) &&
                   bare_command(other.words).front() == bare_command(one.words).front() &&
                   (shell_script_in(bare_command(one.words)) == shell_script_in(bare_command(other.words)));
        });
        if (rival == kept_.end()) return false;
        if (one.kind != Instruction::Kind::build || !asks_for_gpu(offer) || asks_for_gpu(*rival)) return true;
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
            return offer.instruction.kind != Instruction::Kind::other &&
                   (offer.instruction.statements.size() != 1 ||
                    offer.instruction.statements.front().requirement.package != "python");
        });
    }

    bool is_repeat(const Offer& offer) {
        const Instruction& one = offer.instruction;
        if (one.kind == Instruction::Kind::other && named_.contains(offer.dependency)) return true;
        if (one.kind == Instruction::Kind::packages) return !names_something_new(one);
        for (auto& earlier : kept_) {
            Instruction& other = earlier.instruction;
            if (other.kind != one.kind) continue;
            if (one.kind == Instruction::Kind::submodules || one.kind == Instruction::Kind::conda_file) return true;
            if (one.target.empty() && other.words == one.words && other.folder == one.folder &&
                earlier.dependency == offer.dependency)
                return true;
            if (one.target.empty() || other.target != one.target || (other.is_optional && !one.is_optional)) continue;
            other.is_editable = other.is_editable || (one.is_editable && earlier.block == offer.block);
            if (one.extras.empty() || one.extras == other.extras) return true;
        }
        return false;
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
