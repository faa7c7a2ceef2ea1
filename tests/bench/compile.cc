// What clang++ compiles in the benchmarks: about two seconds of templates and optimisation.
#include <iostream>
#include <map>
#include <regex>
#include <sstream>

int main(int argc, char **argv)
{
    std::map<std::string, int> counts;
    std::regex word(argc > 1 ? argv[1] : "\\w+");
    for (std::string line; std::getline(std::cin, line);)
        for (std::sregex_iterator at(line.begin(), line.end(), word), end; at != end; ++at)
            counts[at->str()]++;
    for (const auto &count : counts)
        std::cout << count.first << ' ' << count.second << '\n';
}
