package vector

import "slices"

// Sift deletes from ascending values those that are not in s, or with keep false, those that are.
// There is at least one integer in s. Values out of order may be misjudged.
func (s Sorted) Sift(ascending []int64, keep bool) []int64 {
	const piece = 4096 // bytes of s, and values, for each call
	if len(s.Bytes) < lead+sortedBlock {
		s = s.padded(new([lead + sortedBlock]byte))
	}
	n, _ := slices.BinarySearch(ascending, s.top(lead+s.Width)>>s.below())
	values, drop := ascending[n:], oneIf(!keep)
	n *= drop
	for at := lead; at < len(s.Bytes); at += piece {
		end := min(at+piece, len(s.Bytes))
		last := s.top(end) >> s.below()
		inside, _ := slices.BinarySearch(values, last)
		for inside < len(values) && values[inside] == last {
			inside++
		}
		for part := range slices.Chunk(values[:inside], piece) {
			n += siftPiece(ascending[n:], part, s.Bytes[min(at, end-sortedBlock):end], s.Width, drop)
		}
		values = values[inside:]
	}
	return ascending[:n+drop*copy(ascending[n:], values)]
}

// padded fills a block by repeating the last integer.
func (s Sorted) padded(room *[lead + sortedBlock]byte) Sorted {
	for at := copy(room[:], s.Bytes); at < len(room); at++ {
		room[at] = room[at-s.Width]
	}
	return Sorted{room[:], s.Width}
}

// siftPiece stays a call, as countPiece does. There is a block or more of members, and the values fit their width.
//
//go:noinline
func siftPiece(dst, values []int64, members []byte, width, drop int) int {
	if wide {
		return siftWide(dst, values, members, width, drop)
	}
	return siftWords(dst, values, members, width, drop)
}

func siftWords(dst, values []int64, members []byte, width, drop int) (n int) {
	l, at := lanesOf(width), 0
	block, highs := (*[sortedBlock]byte)(members), l.highs()
	for _, v := range values {
		for int64(load(block[sortedBlock-8:]))>>(l.below%64) < v && at < len(members)-sortedBlock {
			at = min(at+sortedBlock, len(members)-sortedBlock)
			block = (*[sortedBlock]byte)(members[at:])
		}
		pattern := l.repeat(v)
		dst[n] = v
		n += oneIf((l.matches(block[:16], pattern)|l.matches(block[16:], pattern))&highs != 0) ^ drop
	}
	return n
}
