package hll

import "encoding/binary"

// Union gathers the items of several [Packed] sketches. The zero Union is empty, and takes 12 KiB.
type Union struct {
	highest  dense
	tally    tally // of highest, unless anyDense
	used     bool
	anyDense bool
}

// Add takes in the items of p. After an error the Union is of no further use.
func (u *Union) Add(p Packed) error {
	if p.Dense() {
		u.addDense(p.dense())
		return nil
	}
	u.used = true
	return p.eachRun(func(r run) { u.addRun(r) })
}

func (u *Union) addRun(r run) {
	for index := int(r.start); index < r.end(); index++ {
		pair, shift := u.highest.window(index)
		word := binary.LittleEndian.Uint16(pair)
		old := uint8(word>>shift) & registerMask
		value := max(old, r.value)
		binary.LittleEndian.PutUint16(pair, word^uint16(old^value)<<shift)
		u.tally += share(value) - share(old)
	}
}

func (u *Union) addDense(d *dense) {
	if u.used {
		u.highest.raiseAll(d)
	} else {
		u.highest = *d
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
				u.addRun(r)
			}
		}
	}
}

// Count returns the estimated number of distinct items.
func (u *Union) Count() int64 {
	if u.anyDense {
		return u.highest.count()
	}
	return u.tally.estimate()
}

// Registers returns a copy of all 16384.
func (u *Union) Registers() []uint8 { return u.highest.unpack() }

// MergeInto writes u into p, which is empty or was added to u, as PFMERGE does.
// The result is dense if any sketch was. It uses p's memory as [Packed.Add] does.
func (u *Union) MergeInto(p Packed, maxSparse int) (Packed, error) {
	if p.invalidate(); u.anyDense {
		return p.withRegisters(&u.highest), nil
	}
	from := place{at: headerSize}
	for index, value := range u.highest.raised() {
		var outcome outcome
		switch p, outcome = p.raiseSparse(&from, index, value, maxSparse); outcome {
		case corrupt:
			return nil, errBadRuns
		case overgrown:
			return p.withRegisters(&u.highest), nil
		}
	}
	return p, nil
}
