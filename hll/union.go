package hll

import "encoding/binary"

// Union gathers the items of several [Packed] sketches. The zero Union is empty, and takes 12 KiB.
type Union struct {
	room     [denseSize + 1]byte // the highest registers, and a spare byte so that each starts a pair
	tally    tally               // of those, unless anyDense
	used     bool
	anyDense bool
}

func (u *Union) highest() *dense { return (*dense)(u.room[:]) }

// Add takes in the items of p. After an error the Union is of no further use.
func (u *Union) Add(p Packed) error {
	if p.Dense() {
		u.addDense(p.dense())
		return nil
	}
	return u.addSparse(p)
}

// addSparse decodes and raises in one loop, since a call for each run would double its time.
func (u *Union) addSparse(p Packed) error {
	next, at, sum := 0, headerSize, u.tally
	for ; at < len(p) && next <= registers; at++ {
		if code := p[at]; code < opLongGap {
			next += int(code) + 1
		} else if code >= opRun {
			r := runAt(next, code)
			for end := next + int(r.length); next < end; next++ {
				bit := uint(next) % registers * registerBits
				pair := u.room[bit/8:][:2]
				word := uint(binary.LittleEndian.Uint16(pair))
				old := int(word >> (bit % 8) & registerMask)
				rise := int(r.value) - old
				rise &^= rise >> 8 // or 0 if it is negative: sketches that overlap would often mispredict a branch
				binary.LittleEndian.PutUint16(pair, uint16(word+uint(rise)<<(bit%8)))
				sum += share(uint8(old+rise)) - share(uint8(old))
			}
		} else if at++; at < len(p) {
			next += longGap(code, p[at])
		}
	}
	if u.tally, u.used = sum, true; next != registers || at != len(p) {
		return errBadRuns
	}
	return nil
}

func (u *Union) addDense(d *dense) {
	if u.used {
		u.highest().raiseAll(d)
	} else {
		*u.highest() = *d
	}
	u.used, u.anyDense = true, true
}

func (u *Union) absorb(sketches []*Sketch) {
	for _, s := range sketches {
		switch {
		case s == nil:
		case s.dense != nil:
			u.addDense(s.dense)
		default:
			u.used = true
			for _, r := range s.sparse.runs {
				for index := int(r.start); index < r.end(); index++ {
					if old := u.highest().get(index); old < r.value {
						u.highest().set(index, r.value)
						u.tally += share(r.value) - share(old)
					}
				}
			}
		}
	}
}

// Count returns the estimated number of distinct items.
func (u *Union) Count() int64 {
	if u.anyDense {
		return u.highest().count()
	}
	return u.tally.estimate()
}

// Registers returns a copy of all 16384.
func (u *Union) Registers() []uint8 { return u.highest().unpack() }

// MergeInto writes u into p, which is empty, is dense or was added to u, as PFMERGE does.
// The result is dense if any sketch was. It uses p's memory as [Packed.Add] does.
func (u *Union) MergeInto(p Packed, maxSparse int) (Packed, error) {
	if p.invalidate(); p.Dense() {
		p.dense().raiseAll(u.highest())
		return p, nil
	}
	if u.anyDense {
		return p.withRegisters(u.highest()), nil
	}
	from := place{at: headerSize}
	for index, value := range u.highest().raised() {
		var outcome outcome
		switch p, outcome = p.raiseSparse(&from, index, value, maxSparse); outcome {
		case corrupt:
			return nil, errBadRuns
		case overgrown:
			return p.withRegisters(u.highest()), nil
		}
	}
	return p, nil
}
