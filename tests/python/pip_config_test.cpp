#include "python/pip_config.h"

#include "python/environment.h"
#include "support/property.h"
#include "support/support.h"

namespace tensorup {
namespace {

using PipSettings = FolderTest;
using Environments = FolderTest;

TEST_F(PipSettings, LaterFilesThenInstallThenVariablesWin) {
    const PipConfigFiles files{
        {write("global", "[global]\nindex-url = u://global\ntimeout = 5\n[install]\nproxy = u://install\n")},
        {write("user",
               "[global]\r\nindex_url: u://user\r\nproxy = u://user\r\n"
               "extra-index-url =\r\n    u://one\r\n    u://two\r\n[list]\r\ntimeout = 9\r\n")}};
    const auto settings = read_pip_settings(files, folder(), {});
    EXPECT_EQ(settings.index_url, "u://user");
    EXPECT_EQ(settings.proxy, "u://install");
    EXPECT_EQ(settings.timeout, "5");
    EXPECT_EQ(settings.extra_index_urls, (Strings{"u://one", "u://two"}));
    EXPECT_EQ(read_pip_settings(files, folder(), {{"PIP_INDEX_URL", "u://variable"}}).index_url, "u://variable");
    EXPECT_EQ(read_pip_settings(files, folder(), {{"PIP_CONFIG_FILE", to_utf8(write("own", ""))}}).index_url,
              "u://global");
    EXPECT_EQ(read_pip_settings(files, folder(), {{"PIP_CONFIG_FILE", "/dev/null"}}).index_url, "");
}

TEST_F(PipSettings, DropAFolderOfWheelsThatIsNotThere) {
    const auto there = to_utf8(folder());
    EXPECT_EQ(read_pip_settings({}, folder(), {{"PIP_FIND_LINKS", there + "/gone u://page"}}).find_links,
              Strings{"u://page"});
}

TEST(PipSettingsForUv, KeepAddressesOutOfTheArguments) {
    const auto [arguments, variables, lines] = uv_args({.index_url = "u://me:secret@a",
                                                        .extra_index_urls = {"u://b"},
                                                        .find_links = {"/my wheels"},
                                                        .proxy = "u://p",
                                                        .certificates = "/ca.pem"});
    EXPECT_EQ(arguments, (Strings{"--find-links", "/my wheels", "--index-strategy", "unsafe-best-match"}));
    EXPECT_EQ(variables.at("UV_DEFAULT_INDEX"), "u://me:secret@a");
    EXPECT_EQ(variables.at("HTTPS_PROXY"), "u://p");
    EXPECT_EQ(variables.at("SSL_CERT_FILE"), "/ca.pem");
}

RC_GTEST_PROP(PipConfig, FindsAValueAmongCommentsAndOtherSections, ()) {
    const auto noise = [] {
        return *rc::gen::elementOf(Strings{"", "\n", "# proxy = a\n", "; b\r\n", "retries = 3\n"});
    };
    const auto value = "u://" + *rc::gen::container<std::string>(rc::gen::inRange<char>('!', '~'));
    const auto text = "[download]\nproxy = c\n[Global]\n" + noise() + "Proxy" +
                      *rc::gen::elementOf(Strings{"=", " = ", ": "}) + value + "\n" + noise();
    RC_ASSERT(parse_pip_config(text).global.at("proxy") == value);
}

TEST_F(Environments, AreToldApart) {
    using Kind = Environment::Kind;
    write("venv/pyvenv.cfg", "");
    write("conda/conda-meta/history", "");
    write("locked/.tensorup/lock", "");
    write("project/main.py", "");
    const std::map<std::string, Kind> expected = {{"venv", Kind::venv},      {"conda", Kind::conda},
                                                  {"locked", Kind::nothing}, {"missing", Kind::nothing},
                                                  {"project", Kind::other},  {"project/main.py", Kind::other}};
    for (const auto& [name, kind] : expected) {
        EXPECT_EQ(Environment::at(folder() / name).kind, kind) << name;
    }
}

TEST_F(Environments, ListTheirPackages) {
    write("tensorflow_cpu-2.10.1.dist-info/METADATA", "");
    write("Keras-2.2.4-py3.7.egg-info", "");
    write("numpy/__init__.py", "");
    EXPECT_EQ(installed_packages(folder()), (InstalledPackages{{"keras", "2.2.4"}, {"tensorflow-cpu", "2.10.1"}}));
}

}  // namespace
}  // namespace tensorup
