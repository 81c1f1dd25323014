// Package vector holds the loops that run over bitmaps, HyperLogLog registers and intsets.
//
// Each loop is written in Go, a word at a time. Those that AVX2 makes at least twice as fast also
// have a wide twin, which takes whole blocks and leaves the rest to Go. Other processors, and
// builds with the purego tag, use Go alone. BenchmarkTwins sets the two side by side.
//
// Nothing here allocates, needs alignment, or touches a byte outside its arguments.
package vector
