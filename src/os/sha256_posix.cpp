#include <openssl/sha.h>

#include <array>

#include "os/sha256.h"

namespace tensorup {

std::string sha256(std::string_view bytes) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const unsigned byte : digest) {
        text.append({digits[byte >> 4U], digits[byte & 15U]});
    }
    return text;
}

}  // namespace tensorup
