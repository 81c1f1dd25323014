package hll

import "slices"

const (
	maxSparseBytes = 3000 // Redis's hll-sparse-max-bytes, header included
	maxRunValue    = 32
	maxRunLength   = 4
	maxShortGap    = 64 // longer stretches of zeros take two bytes
	joinSteps      = 5
	searchWindow   = 24
	firstRuns      = 16
)

// A run is up to four neighbouring registers with one non-zero value.
type run struct {
	start  uint16
	length uint8
	value  uint8
}

func (r run) end() int { return int(r.start) + int(r.length) }

func (r run) share() tally { return share(r.value) * tally(r.length) }

// reached returns 1 if r starts at or before a register, and 0 if not.
func (r run) reached(index int) int { return int(uint32(int(r.start)-index-1) >> 31) }

// sparse holds the non-zero registers, in order. Each run is one byte of Redis's format, and
// each gap between runs is one or two. Where a long stretch of equal registers is cut into
// runs depends on the order of writes, so they are cut and joined just as in Redis.
type sparse struct {
	runs  []run
	extra int // encoded bytes beyond those of an empty sketch
}

// size returns the length of the encoding.
func (s *sparse) size() int { return headerSize + gapSize(registers) + s.extra }

func gapSize(zeros int) int {
	size := min(zeros, 1)
	if zeros > maxShortGap {
		size = 2
	}
	return size
}

// gap returns the bounds of the zeros before run i, which may be one past the last.
func (s *sparse) gap(i int) (from, to int) {
	from, to = 0, registers
	if i > 0 {
		from = s.runs[i-1].end()
	}
	if i < len(s.runs) {
		to = int(s.runs[i].start)
	}
	return from, to
}

// find returns the number of runs that start at or before a register, and its value.
// Hashing spreads runs evenly, so a guess in proportion is close. Two rounds of four probes
// search around the guess without a branch, and a walk covers the rare rest.
func (s *sparse) find(index int) (after int, value uint8) {
	runs, i := s.runs, 0
	if len(runs) < searchWindow {
		for _, r := range runs {
			i += r.reached(index)
		}
	} else {
		i = min(max(index*len(runs)>>indexBits-searchWindow/2, 0), len(runs)-searchWindow)
		w := (*[searchWindow]run)(runs[i:])
		i += 5 * (w[4].reached(index) + w[9].reached(index) + w[14].reached(index) + w[19].reached(index))
		v := (*[4]run)(runs[i:])
		i += v[0].reached(index) + v[1].reached(index) + v[2].reached(index) + v[3].reached(index)
		for i < len(runs) && int(runs[i].start) <= index {
			i++
		}
		for i > 0 && int(runs[i-1].start) > index {
			i--
		}
	}
	if i > 0 && index < runs[i-1].end() {
		return i, runs[i-1].value
	}
	return i, 0
}

// fits reports whether the encoding may grow by so many bytes, and if so counts them.
func (s *sparse) fits(growth int) bool {
	if growth > 0 && s.size()+growth > maxSparseBytes {
		return false
	}
	s.extra += growth
	return true
}

// fill puts a one-register run in the gap before run i, unless the encoding would be too long.
func (s *sparse) fill(i int, r run) bool {
	from, to := s.gap(i)
	if !s.fits(gapSize(int(r.start)-from) + 1 + gapSize(to-r.end()) - gapSize(to-from)) {
		return false
	}
	s.insert(i, r)
	if i == 0 {
		s.join(0, 0)
	} else {
		s.join(i-1, int(s.runs[i-1].start))
	}
	return true
}

// cut puts a one-register run inside run i, unless the encoding would be too long.
func (s *sparse) cut(i int, r run) bool {
	old := s.runs[i]
	left := run{old.start, uint8(r.start - old.start), old.value}
	right := run{r.start + 1, uint8(old.end() - r.end()), old.value}
	if !s.fits(int(min(left.length, 1) + min(right.length, 1))) {
		return false
	}
	from, to := s.gap(i)
	s.runs[i] = r
	if right.length > 0 {
		s.insert(i+1, right)
	}
	if left.length > 0 {
		s.insert(i, left)
	}
	if i > 0 && from == to {
		s.join(i-1, int(s.runs[i-1].start))
	} else {
		s.join(i, from)
	}
	return true
}

func (s *sparse) insert(i int, r run) {
	if s.runs == nil {
		s.runs = make([]run, 0, firstRuns)
	}
	s.runs = append(s.runs, r)
	copy(s.runs[i+1:], s.runs[i:])
	s.runs[i] = r
}

// join unites equal neighbours near a change. It starts at the register given, which begins
// run i or the gap before it. Passing a gap, passing a run and uniting two each take a step.
func (s *sparse) join(i, register int) {
	for step := 0; step < joinSteps && i+1 < len(s.runs); step++ {
		r, next := s.runs[i], s.runs[i+1]
		switch {
		case register < int(r.start):
			register = int(r.start)
		case r.end() == int(next.start) && r.value == next.value && r.length+next.length <= maxRunLength:
			s.runs[i].length += next.length
			s.runs = slices.Delete(s.runs, i+1, i+2)
			s.extra--
		default:
			i, register = i+1, r.end()
		}
	}
}
