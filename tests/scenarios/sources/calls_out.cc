// Spends its time in a template, in libc through the PLT, and in the vDSO.
#include <cstdlib>
#include <ctime>

namespace shop
{
template <typename T>
struct Cart {
    __attribute__((noinline)) T weigh(T sum)
    {
        timespec now;
        for (int i = 0; i < 100000; i++)
            sum += std::abs(i);
        for (int i = 0; i < 10000; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
        return sum;
    }
};
} // namespace shop

int main()
{
    volatile long sum = 0;
    while (std::clock() < CLOCKS_PER_SEC / 2)
        sum = shop::Cart<long>().weigh(sum);
}
