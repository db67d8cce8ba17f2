#include "os/secrets.h"

#include "support/property.h"
#include "support/support.h"

namespace tensorup {
namespace {

static_assert(!std::is_convertible_v<Secret, std::string> && !std::is_constructible_v<Text, Secret>);

TEST(Secrets, AddressesWithoutOneStayAsTheyAre) {
    for (const char* url :
         {"https://host.org:8080/repo.git@v1.0", "git+https://host.org/a/b.git@main", "git+ssh://git@host/a",
          "http://localhost:1/a@b.c/d", "https://me:${TOKEN}@host.org/?key=${KEY}", "file:///a@b?c"}) {
        EXPECT_EQ(conceal_url(url), url);
        EXPECT_EQ(hide_passwords(url), url);
    }
}

TEST(Secrets, OthersTextIsMasked) {
    EXPECT_EQ(hide_passwords("GET https://h.org/t/abc/x?page=2&private_token=abc failed"),
              "GET https://h.org/t/****/x?page=2&private_token=**** failed");
    EXPECT_EQ(hide_passwords("--repo_env=GITHUB_TOKEN=abc --remote_header=x-id=Bearer abc https_proxy=me:a/b@host:1"),
              "--repo_env=GITHUB_TOKEN=**** --remote_header=x-id=Bearer **** https_proxy=****@host:1");
}

TEST(Secrets, AChildsOutputLosesThem) {
    const auto url = conceal_url("https://me:hunter22@host.org/simple");
    EXPECT_EQ(resolve_secrets(url).reveal(), "https://me:hunter22@host.org/simple");
    EXPECT_EQ(hide_passwords(conceal_known_secrets("wrong password hunter22.")), "wrong password ****.");
}

RC_GTEST_PROP(Secrets, NoPartOfAPasswordIsLeftInAnAddressOrAProxy, ()) {
    const auto password = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("Z1/@:#?%&= '\"\\")));
    const auto url = "https://me:" + password + "Z@host.org:8080/simple";
    RC_ASSERT(!contains(hide_placeholders(conceal_url(url)), "Z"));
    RC_ASSERT(hide_placeholders(conceal_proxy("me:" + password + "Z@proxy:1")) == "****@proxy:1");
}

}  // namespace
}  // namespace tensorup
