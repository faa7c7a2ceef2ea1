// Goroutines that compute, allocate and are preempted by the runtime's own SIGURG.
package main

import "fmt"

//go:noinline
func hot(seed uint64) uint64 {
	kept := make([][]byte, 64)
	for i := 0; i < 100000000; i++ {
		seed = seed*6364136223846793005 + 1
		if i%4096 == 0 {
			kept[i/4096%64] = make([]byte, 4096)
		}
	}
	return seed + uint64(len(kept[0]))
}

func main() {
	results := make(chan uint64)
	for i := uint64(0); i < 4; i++ {
		go func(seed uint64) { results <- hot(seed) }(i)
	}
	var sum uint64
	for i := 0; i < 4; i++ {
		sum += <-results
	}
	fmt.Println(sum)
}
