package hll

// Union gathers the items of several [Packed] sketches. The zero Union is empty, and takes 12 KiB.
type Union struct {
	highest  dense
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
	return p.eachRun(u.highest.raiseRun)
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
				u.highest.raiseRun(r)
			}
		}
	}
}

// Count returns the estimated number of distinct items.
func (u *Union) Count() int64 { return u.highest.count() }

// Registers returns a copy of all 16384.
func (u *Union) Registers() []uint8 { return u.highest.unpack() }

// MergeInto writes u into p, which is empty or was added to u, as PFMERGE does.
// The result is dense if any sketch was. It uses p's memory as [Packed.Add] does.
func (u *Union) MergeInto(p Packed, maxSparse int) (merged Packed, err error) {
	p.invalidate()
	if !u.anyDense {
		from := place{at: headerSize}
		for index, value := range u.highest.raised() {
			var outcome outcome
			if p, outcome = p.raiseSparse(&from, index, value, maxSparse); outcome == corrupt {
				return nil, errBadRuns
			} else if outcome == overgrown {
				return p.withRegisters(&u.highest), nil
			}
		}
		return p, nil
	}
	return p.withRegisters(&u.highest), nil
}
