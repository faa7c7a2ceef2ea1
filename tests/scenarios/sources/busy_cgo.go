// Built beside busy.go, makes it a cgo program that also computes in C.
package main

// unsigned long hot_in_c(void) {
//     volatile unsigned long x = 1;
//     for (long i = 0; i < 100000000; i++) x = x * 3 + 1;
//     return x;
// }
import "C"

func init() { C.hot_in_c() }
