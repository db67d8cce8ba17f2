#include <openssl/sha.h>

#include "base/strings.h"
#include "os/sha256.h"

namespace tensorup {

std::string sha256(std::string_view bytes) {
    std::string digest(SHA256_DIGEST_LENGTH, '\0');
    SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
           reinterpret_cast<unsigned char*>(digest.data()));
    return to_hexadecimal(digest);
}

}  // namespace tensorup
