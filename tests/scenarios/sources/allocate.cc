// Threads that allocate, free and throw. With an argument, it then reads freed memory.
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace work
{
__attribute__((noinline)) size_t hot(int rounds)
{
    std::map<int, std::string> kept;
    size_t sum = 0;
    for (int i = 0; i < rounds; i++) {
        kept[i * 31 % 4096] = std::string(20 + i % 500, 'x');
        try {
            sum += kept.at(i % 16 ? i * 31 % 4096 : -1).size();
        } catch (const std::out_of_range &) {
            kept.erase(kept.begin());
        }
    }
    return sum;
}
} // namespace work

int main(int argc, char **argv)
{
    std::vector<size_t> sums(3);
    std::vector<std::thread> threads;
    for (size_t &sum : sums)
        threads.emplace_back([&sum] { sum = work::hot(500000); });
    for (std::thread &thread : threads)
        thread.join();
    std::printf("%zu\n", sums[0] + sums[1] + sums[2]);
    const volatile size_t *freed = sums.data();
    sums = std::vector<size_t>();
    return argc > 1 ? (int)*freed : 0;
}
