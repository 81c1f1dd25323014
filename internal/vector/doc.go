// Package vector holds the loops that run over bitmaps, HyperLogLog registers, intsets and listpacks.
//
// Each loop is written in Go, most a word at a time. Some also have a wide twin in AVX2, or a widest one in AVX-512.
// A twin is kept only if, on bytes in the fastest cache, it is twice as fast as what would otherwise run.
// Other processors, and builds with the purego tag, use Go alone. BenchmarkTwins sets them side by side.
//
// No loop allocates, needs alignment, or touches a byte outside its arguments.
package vector
