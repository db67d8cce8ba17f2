#include "binary/binary.h"

#include "os/mapped_file.h"
#include "os/system.h"
#include "support/support.h"

namespace tensorup {
namespace {

TEST(Binary, OfThisSystemNamesItsCLibrary) {
    const auto binary = read_binary(MappedFile::open(MISBEHAVE).value().bytes(), "misbehave").value();
    EXPECT_EQ(binary.arch, "x86_64");
    const auto* library = host_os() == Os::windows ? "msvcrt.dll" : "libc.so.6";
    EXPECT_TRUE(std::any_of(binary.imports.begin(), binary.imports.end(),
                            [&](const Import& i) { return i.library == library; }));
}

}  // namespace
}  // namespace tensorup
