package hll_test

import (
	"fmt"
	"log"
	"strconv"

	"github.com/marrow/marrow/hll"
)

func Example() {
	visitors := hll.New()
	for i := range 300_000 {
		visitors.Add("user:" + strconv.Itoa(i%100_000))
	}
	fmt.Println(visitors.Count(), "visitors in", len(visitors.Bytes()), "bytes")
	// Output: 99471 visitors in 12304 bytes
}

func ExampleSketch_Merge() {
	monday, tuesday := hll.New(), hll.New()
	monday.Add("ada")
	tuesday.Add("ada")
	tuesday.Add("grace")

	week := hll.New()
	week.Merge(monday, tuesday)
	fmt.Println(week.Count(), hll.Count(monday, tuesday))
	// Output: 2 2
}

// The bytes are those of a Redis string.
func ExampleFromBytes() {
	h := hll.New()
	h.Add("ada")
	data := h.Bytes()
	fmt.Printf("%s, runs % x\n", data[:4], data[16:])

	read, err := hll.FromBytes(data)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(read.Count())
	// Output:
	// HYLL, runs 67 32 80 58 cb
	// 1
}

func ExamplePacked() {
	p, _, err := hll.NewPacked(nil).Add(3000, "ada", "grace", "ada")
	if err != nil {
		log.Fatal(err)
	}
	count, err := p.Count()
	fmt.Println(count, err, len(p), "bytes")
	// Output: 2 <nil> 24 bytes
}
