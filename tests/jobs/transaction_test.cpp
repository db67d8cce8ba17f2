#include "jobs/install/transaction.h"

#include <fstream>

#include "support/support.h"

namespace tensorup {
namespace {

class Undo : public FolderTest, public Progress {
  protected:
    void stage(const Text& /*title*/) override {}
    void output(std::string_view /*line*/) override {}

    Transaction begun(const char* name) {
        auto transaction = Transaction::open(folder() / name, *this).value();
        EXPECT_TRUE(transaction.begin());
        return transaction;
    }

    std::map<std::string, std::string> everything() const {
        std::map<std::string, std::string> contents;
        for (const auto& entry : fs::recursive_directory_iterator(folder())) {
            contents[entry.path().lexically_relative(folder()).generic_string()] =
                read_bytes(entry, 999).value_or("(folder)");
        }
        contents.erase("env/.tensorup/lock");
        return contents;
    }

    void make_venv() const {
        write("env/pyvenv.cfg", "home");
        write("env/.tensorup/install.json", "{}");
        write("env/.tensorup/cuda-folders.txt", "old");
        write("env/lib/old.py", "old");
        write("env/lib/kept.py", "kept");
        write("env/lib/easy-install.pth", "first\n");
    }

    void install_something() const {
        remove_tree(folder() / "env/lib/old.py");
        write("env/lib/kept.py", "replaced");
        write("env/share/new.txt", "new");
        write("env/.tensorup/cuda-folders.txt", "replaced");
        write("env/.tensorup/requirements.txt", "new");
        std::ofstream(folder() / "env/lib/easy-install.pth", std::ios::app) << "second\n";
    }
};

TEST_F(Undo, RemovesANewEnvironmentAndTheFoldersMadeForIt) {
    {
        auto transaction = begun("a/b/env");
        write("a/b/env/anything/at/all", "");
        EXPECT_TRUE(transaction.roll_back());
    }
    EXPECT_TRUE(everything().empty());
}

TEST_F(Undo, PutsAnExistingEnvironmentBack) {
    make_venv();
    const auto before = everything();
    {
        auto transaction = begun("env");
        install_something();
        EXPECT_TRUE(transaction.roll_back());
    }
    EXPECT_EQ(everything(), before);
}

TEST_F(Undo, IsFinishedByTheRunAfterAKilledOne) {
    make_venv();
    auto expected = everything();
    begun("env");
    install_something();
    write("env/notes.txt", "mine");
    EXPECT_TRUE(Transaction::is_unfinished(folder() / "env"));
    EXPECT_TRUE(Transaction::open(folder() / "env", *this));
    expected["env/notes.txt"] = "mine";
    EXPECT_EQ(everything(), expected);
}

TEST_F(Undo, SparesFilesPutIntoAHalfMadeEnvironmentSince) {
    begun("env");
    write("env/lib/half.py", "");
    write("env/thesis.tex", "mine");
    EXPECT_TRUE(Transaction::open(folder() / "env", *this));
    EXPECT_EQ(list_folder(folder() / "env"), std::vector{folder() / "env/thesis.tex"});
}

TEST_F(Undo, IsForgottenOnCommit) {
    make_venv();
    {
        auto transaction = begun("env");
        install_something();
        EXPECT_TRUE(transaction.commit());
    }
    EXPECT_TRUE(Transaction::open(folder() / "env", *this));
    EXPECT_EQ(everything().at("env/lib/kept.py"), "replaced");
}

}  // namespace
}  // namespace tensorup
