// Runs lifelib's engines with no Python in the way, and prints the final population. It is built once for each rule,
// with RULE as lifelib spells it and PLANES as the number of bit planes that lifelib gives that rule.
// Usage: lifelib ENGINE FILE GENERATIONS [TORUS_SIDE or MEGABYTES]

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

#include "pattern2.h"
#include "streamlife.h"
#include "upattern.h"

static std::string rle_body(const char* path) {
    std::ifstream file(path);
    std::string body;
    for (std::string line; std::getline(file, line);) {
        if (!line.empty() && line[0] != '#' && line[0] != 'x') body += line;
    }
    return body;
}

template <typename Universe>
static int run_tiles(Universe&& universe, const char* path, uint64_t generations) {
    universe.insertPattern(rle_body(path));
    universe.advance(0, 0, generations);
    std::cout << universe.totalPopulation() << std::endl;
    std::_Exit(0);
}

template <typename Tree>
static int run_tree(const char* path, uint64_t generations, uint64_t megabytes) {
    Tree tree(megabytes);
    apg::pattern start(&tree, path);
    std::cout << start.advance(RULE, generations).popcount(1000000007) << std::endl;
    std::_Exit(0);
}

int main(int argc, char** argv) {
    if (argc < 4) return 2;
    const std::string engine = argv[1];
    const uint64_t generations = std::stoull(argv[3]);
    if (engine == "torus" && argc == 5) {
        // Only these tiles divide a side that is a power of two.
        const int side = std::stoi(argv[4]);
        return run_tiles(apg::upattern<apg::UTile<PLANES, PLANES>, 16>(side, side), argv[2], generations);
    }
    const uint64_t megabytes = argc == 5 ? std::stoull(argv[4]) : 4000;
#ifdef LIFE
    if (engine == "streamlife") return run_tree<apg::streamtree<uint32_t, 1>>(argv[2], generations, megabytes);
    if (engine == "tiles28") return run_tiles(apg::upattern<apg::VTile28, 28>(), argv[2], generations);
#ifdef __AVX512F__
    if (engine == "tiles44") return run_tiles(apg::upattern<apg::VTile44, 28, 44>(), argv[2], generations);
#endif
#endif
    return engine == "hashlife" ? run_tree<apg::lifetree<uint32_t, PLANES>>(argv[2], generations, megabytes) : 2;
}
