// A child process that does what its first argument says, for the tests of process handling.

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

int main(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    const std::string action = words.at(0);
    if (action == "echo") {
        for (size_t i = 1; i < words.size(); ++i) {
            std::cout << '[' << words[i] << ']';
        }
    } else if (action == "exit") {
        std::cerr << "giving up\n";
        return std::stoi(words.at(1));
    } else if (action == "variable") {
        const char* value = std::getenv(words.at(1).c_str());
        std::cout << (value != nullptr ? value : "(unset)");
    } else if (action == "folder") {
        std::cout << std::filesystem::current_path().filename().string();
    } else if (action == "flood") {
        for (int i = 0; i < 20000; ++i) {
            std::cout << std::string(999, 'o') << '\n';
            std::cerr << std::string(9, 'e') + '\n';
        }
        std::cout << "last";
    } else if (action == "hang") {
        std::cout << "started" << std::endl;
        std::this_thread::sleep_for(std::chrono::minutes(10));
    } else if (action == "illegal") {
        __builtin_trap();
    } else {
        std::abort();
    }
    return 0;
}
