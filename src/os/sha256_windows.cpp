#include "os/sha256.h"
#include "os/win32.h"
// After windows.h.
#include <bcrypt.h>

#include <stdexcept>

#include "base/strings.h"

namespace tensorup {

std::string sha256(std::string_view bytes) {
    BCRYPT_ALG_HANDLE algorithm = nullptr;
    BCRYPT_HASH_HANDLE hash = nullptr;
    std::string digest(32, '\0');
    bool good = BCryptOpenAlgorithmProvider(&algorithm, BCRYPT_SHA256_ALGORITHM, nullptr, 0) == 0 &&
                BCryptCreateHash(algorithm, &hash, nullptr, 0, nullptr, 0, 0) == 0;
    while (good && !bytes.empty()) {
        const auto piece = bytes.substr(0, 1U << 30U);
        good = BCryptHashData(hash, reinterpret_cast<UCHAR*>(const_cast<char*>(piece.data())),
                              static_cast<ULONG>(piece.size()), 0) == 0;
        bytes.remove_prefix(piece.size());
    }
    good = good &&
           BCryptFinishHash(hash, reinterpret_cast<UCHAR*>(digest.data()), static_cast<ULONG>(digest.size()), 0) == 0;
    BCryptDestroyHash(hash);
    BCryptCloseAlgorithmProvider(algorithm, 0);
    if (!good) {
        throw std::runtime_error("Windows could not compute a SHA-256");
    }
    return to_hexadecimal(digest);
}

}  // namespace tensorup
