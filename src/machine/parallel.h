#pragma once

#include <atomic>
#include <thread>
#include <vector>

namespace tensorup {

/// `work` on each input, many at a time, with the results in the same order.
/// The default number suits work that mostly waits on a child.
template <class Input, class Work>
auto map_in_parallel(const std::vector<Input>& inputs, Work work, size_t most_threads = 32) {
    std::vector<decltype(work(inputs.front()))> results(inputs.size());
    std::atomic<size_t> next = 0;
    std::vector<std::thread> threads;
    while (threads.size() < std::min(inputs.size(), most_threads)) {
        threads.emplace_back([&] {
            for (size_t i = next++; i < inputs.size(); i = next++) {
                results[i] = work(inputs[i]);
            }
        });
    }
    for (auto& thread : threads) {
        thread.join();
    }
    return results;
}

}  // namespace tensorup
