//go:build !amd64 || purego

package vector

const wide, widest = false, false

func countWide(b []byte) int64      { return countWords(b) }
func andWide(dst, x, y []byte)      { andWords(dst, x, y) }
func andNotWide(dst, x, y []byte)   { andNotWords(dst, x, y) }
func orWide(dst, x, y []byte)       { orWords(dst, x, y) }
func raiseWide(dst, src *Registers) { raiseWords(dst, src) }

func indexWide(t *Trio, b []byte, from int) int { return indexBytes(t, b, from) }

func siftWide(dst, values []int64, members []byte, width, drop int) int {
	return siftWords(dst, values, members, width, drop)
}

func xorWidest(dst, x, y []byte)      { xorWords(dst, x, y) }
func countWidest(b []byte) int64      { return countWords(b) }
func raiseWidest(dst, src *Registers) { raiseWords(dst, src) }

func weighWidest(r *Registers, w *Weights) (sum uint64, high bool) { return weighWords(r, w) }
