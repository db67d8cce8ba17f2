#include "binary/instructions_decode.h"

#include <Zydis/Decoder.h>

#include <array>

namespace tensorup {
namespace {

struct NamedSet {
    std::string_view name;
    /// Zydis' name, which it may follow with _ and a width.
    std::string_view isa_set;
};

constexpr auto named_sets = std::to_array<NamedSet>({
    {"pni", "SSE3"},
    {"ssse3", "SSSE3"},
    {"sse4_1", "SSE4"},
    {"sse4_2", "SSE42"},
    {"popcnt", "POPCNT"},
    {"avx", "AVX"},
    {"f16c", "F16C"},
    {"fma", "FMA"},
    {"avx2", "AVX2"},
    {"bmi1", "BMI1"},
    {"bmi2", "BMI2"},
    {"avx512f", "AVX512F"},
    {"avx512dq", "AVX512DQ"},
    {"avx512cd", "AVX512CD"},
    {"avx512bw", "AVX512BW"},
    {"avx512_vnni", "AVX512_VNNI"},
    {"avx512_bf16", "AVX512_BF16"},
    {"avx512_fp16", "AVX512_FP16"},
    {"amx_tile", "AMX_TILE"},
});

class InstructionReader {
  public:
    InstructionReader() {
        ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
        ZydisDecoderEnableMode(&decoder_, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
        // Older processors run TZCNT as BSF, so compilers write it for all of them.
        ZydisDecoderEnableMode(&decoder_, ZYDIS_DECODER_MODE_TZCNT, ZYAN_FALSE);
        for (size_t index = 0; index < needs_.size(); ++index) {
            const std::string_view isa_set = ZydisISASetGetString(static_cast<ZydisISASet>(index));
            for (const auto& set : named_sets) {
                if (isa_set.starts_with(set.isa_set) &&
                    (isa_set.size() == set.isa_set.size() || isa_set[set.isa_set.size()] == '_')) {
                    needs_.at(index) |= feature_named(set.name);
                }
            }
            needs_.at(index) |= isa_set.starts_with("AVX512") ? feature_named("avx512f") : 0;
            if (isa_set.starts_with("AVX") || isa_set.starts_with("FMA") || isa_set == "F16C") {
                needs_.at(index) |= avx_;
            }
        }
    }

    std::optional<Instruction> read(std::string_view code, uint64_t address) const {
        ZydisDecodedInstruction decoded;
        if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder_, nullptr, code.data(), code.size(), &decoded))) {
            return std::nullopt;
        }
        Instruction instruction{decoded.length, flow(decoded), needs_.at(decoded.meta.isa_set), shunned(decoded)};
        const auto next = address + decoded.length;
        if (decoded.raw.imm[0].is_relative != 0) {
            instruction.target = next + decoded.raw.imm[0].value.u;
        } else if (decoded.raw.modrm.mod == 0 && decoded.raw.modrm.rm == 5) {
            instruction.operand = next + static_cast<uint64_t>(decoded.raw.disp.value);
        }
        return instruction;
    }

  private:
    static Instruction::Flow flow(const ZydisDecodedInstruction& decoded) {
        switch (decoded.meta.category) {
            case ZYDIS_CATEGORY_CALL:
                return Instruction::Flow::call;
            case ZYDIS_CATEGORY_UNCOND_BR:
                return Instruction::Flow::jump;
            case ZYDIS_CATEGORY_COND_BR:
                return Instruction::Flow::branch;
            case ZYDIS_CATEGORY_RET:
                return Instruction::Flow::leave;
            default:
                const bool traps = decoded.mnemonic == ZYDIS_MNEMONIC_INT3 || decoded.mnemonic == ZYDIS_MNEMONIC_UD2;
                return traps ? Instruction::Flow::trap : Instruction::Flow::onward;
        }
    }

    FeatureSet shunned(const ZydisDecodedInstruction& decoded) const {
        switch (decoded.meta.isa_set) {
            case ZYDIS_ISA_SET_SSE:
            case ZYDIS_ISA_SET_SSE2:
            case ZYDIS_ISA_SET_SSE3:
            case ZYDIS_ISA_SET_SSSE3:
            case ZYDIS_ISA_SET_SSE4:
                // Fences and MOVNTI belong to these sets, but have no VEX form.
                return decoded.opcode == 0xAE || decoded.opcode == 0xC3 ? 0 : avx_;
            default:
                // SHL, SHR or SAR of a register by CL.
                const bool shifts = decoded.opcode == 0xD3 && decoded.opcode_map == ZYDIS_OPCODE_MAP_DEFAULT &&
                                    decoded.raw.modrm.mod == 3 && decoded.raw.modrm.reg >= 4;
                return shifts && decoded.operand_width >= 32 ? bmi2_ : 0;
        }
    }

    ZydisDecoder decoder_{};
    std::array<FeatureSet, ZYDIS_ISA_SET_MAX_VALUE + 1> needs_{};
    FeatureSet avx_ = feature_named("avx");
    FeatureSet bmi2_ = feature_named("bmi2");
};

}  // namespace

FeatureSet feature_named(std::string_view name) {
    for (size_t index = 0; index < named_sets.size(); ++index) {
        if (named_sets.at(index).name == name) {
            return 1U << index;
        }
    }
    return 0;
}

Strings feature_names(FeatureSet features) {
    Strings names;
    for (size_t index = 0; index < named_sets.size(); ++index) {
        if ((features >> index & 1U) != 0) {
            names.emplace_back(named_sets.at(index).name);
        }
    }
    return names;
}

std::optional<Instruction> decode_instruction(std::string_view code, uint64_t address) {
    static const InstructionReader reader;
    return reader.read(code, address);
}

}  // namespace tensorup
