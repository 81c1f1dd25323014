package listpack

// Seek returns the position of an index, or End if it is out of range. Negative indexes
// count from the end: -1 is the last entry. It walks from the nearer end.
func (l *List) Seek(index int) Pos {
	n := l.Len()
	if index < 0 {
		index += n
	}
	if index < 0 || index >= n {
		return End
	}
	if index < (n+1)/2 {
		return Pos(skipForward(l.b, index))
	}
	return Pos(skipBack(l.b, n-index))
}

// SeekRange returns the bounds of up to n entries from an index on, for [List.Slice] or [List.AppendStrings].
// Either may be End. The index counts as in [List.Seek].
func (l *List) SeekRange(index, n int) (from, to Pos) {
	left := l.Len() - index
	if index < 0 {
		left = -index
	}
	if from = l.Seek(index); n < left {
		to = l.Skip(from, n)
	}
	return from, to
}

// skipForward returns the offset that follows the first n entries. Each step has to wait for a load, but
// for those through a first run of entries of one size, as IDs and times are, which the processor predicts.
func skipForward(b []byte, n int) int {
	at, tag := headerSize, b[headerSize]
	for size := int(fixedSize[tag]); n > 0 && size != 0 && b[at] == tag; n-- {
		at += size
	}
	for ; n > 0; n-- {
		at = after(b, at)
	}
	return at
}

// skipBack is skipForward for the offset of the last n entries.
func skipBack(b []byte, n int) int {
	at := len(b) - 1
	for backlen := b[at-1]; n > 0 && backlen < 0x80 && b[at-1] == backlen; n-- {
		at -= int(backlen) + 1
	}
	for ; n > 0; n-- {
		at = before(b, at)
	}
	return at
}

// Index returns the number of entries before p.
func (l *List) Index(p Pos) int { return count(l.b, headerSize, l.offset(p)) }

// Get returns the entry at an index, counted as in [List.Seek].
func (l *List) Get(index int) (Entry, bool) {
	p := l.Seek(index)
	return l.At(p), p != End
}
