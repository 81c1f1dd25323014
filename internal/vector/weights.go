package vector

const (
	levels   = 1 << registerBits
	pairBits = 2 * registerBits
	pairs    = 1 << pairBits
)

// Weights holds a number for each value of a register.
type Weights struct {
	planes [8][levels]byte // each byte of them, lowest first, as a table that fits one vector
	ofPair [pairs]uint64   // the sum for two neighbouring registers
}

// NewWeights asks for the weight of each value.
func NewWeights(of func(value uint8) uint64) *Weights {
	w := new(Weights)
	for value := range uint8(levels) {
		for i := range w.planes {
			w.planes[i][value] = byte(of(value) >> (8 * i))
		}
		for next := range uint8(levels) {
			w.ofPair[int(next)<<registerBits|int(value)] = of(value) + of(next)
		}
	}
	return w
}

// Weigh returns the sum of the registers' weights, and whether any register is 32 or more.
func (r *Registers) Weigh(w *Weights) (sum uint64, high bool) {
	if widest {
		return weighWidest(r, w)
	}
	return weighWords(r, w)
}

func weighWords(r *Registers, w *Weights) (sum uint64, high bool) {
	var used uint64
	for i := range registers / 16 {
		first, second := r.Sixteen(i)
		used |= first | second
		sum += w.ofEight(first) + w.ofEight(second)
	}
	return sum, used&topBits != 0
}

func (w *Weights) ofEight(word uint64) uint64 {
	return w.ofPair[word%pairs] + w.ofPair[word>>pairBits%pairs] + w.ofPair[word>>(2*pairBits)%pairs] + w.ofPair[word>>(3*pairBits)%pairs]
}
