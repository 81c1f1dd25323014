package rdb

import (
	"cmp"
	"math"
	"slices"

	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/quicklist"
)

// disputedLen is the length of the shortest text whose listpack entry has a backlen of all ones.
// Older servers give such a backlen one more byte, so no listpack that holds one suits them all.
const disputedLen = 1<<14 - 1 - longHeadSize

const longHeadSize = 5

// disputes reports whether a listpack of so many bytes may be misread by a server that reads e's version.
func (e Encoder) disputes(size int) bool { return e.version < Redis88 && size > disputedLen }

// portable reports whether there is a listpack, and every server that reads e's version agrees on its bytes.
func (e Encoder) portable(packed []byte) bool {
	if !e.disputes(len(packed)) {
		return packed != nil
	}
	pack := listpack.Wrap(packed)
	return pack.Walk(pack.First(), func(entry listpack.Entry) bool {
		text, _ := entry.View()
		size := len(text) + longHeadSize + 1
		return size != 1<<14 && size != 1<<21 && size != 1<<28
	})
}

// roomFor grows dst at once for a value that comes in pieces. Growing step by step would copy it five times over.
func roomFor(dst []byte, value object.Value) []byte {
	const small = 4 << 10
	if size := value.MemoryUsage(); size > small {
		return slices.Grow(dst, size)
	}
	return dst
}

func (e Encoder) appendList(dst []byte, l *object.List) []byte {
	nodes := l.NodeCount()
	if e.version < Redis88 {
		l.WalkNodes(func(n quicklist.Node) {
			if e.mustSplit(n) {
				nodes += n.Len - 1
			}
		})
	}
	dst = appendNumber(roomFor(dst, l), nodes)
	l.WalkNodes(func(n quicklist.Node) { dst = e.appendNode(dst, n) })
	return dst
}

func (e Encoder) mustSplit(n quicklist.Node) bool {
	return !n.Plain && e.disputes(n.Size) && !e.portable(n.Uncompressed())
}

func (e Encoder) appendNode(dst []byte, n quicklist.Node) []byte {
	if e.mustSplit(n) {
		pack := listpack.Wrap(n.Uncompressed())
		for item := range pack.All() {
			if text := item.String(); text == "" { // Redis refuses an empty plain node
				dst = appendBlob(append(dst, nodePacked), listpack.New(text).Bytes())
			} else {
				dst = appendText(append(dst, nodePlain), text)
			}
		}
		return dst
	}
	container := byte(nodePacked)
	if n.Plain {
		container = nodePlain
	}
	if dst = append(dst, container); n.Compressed {
		return appendCompressed(dst, n.Bytes, n.Size)
	}
	return appendBlob(dst, n.Bytes)
}

func (e Encoder) appendSet(dst []byte, s *object.Set) ([]byte, kind) {
	switch packed := s.Packed(); {
	case s.Encoding() == object.Intset:
		return appendBlob(dst, packed), kindIntset
	case e.version.has(Redis72) && e.portable(packed):
		return appendBlob(dst, packed), kindSetListpack
	}
	dst = appendNumber(roomFor(dst, s), s.Len())
	s.Walk(func(member string) { dst = appendText(dst, member) })
	return dst, kindSet
}

func (e Encoder) appendZSet(dst []byte, z *object.ZSet) ([]byte, kind) {
	if packed := z.Packed(); e.portable(packed) {
		return appendBlob(dst, packed), kindZSetListpack
	}
	dst = appendNumber(roomFor(dst, z), z.Len())
	z.WalkBack(func(member string, score float64) { // in this order Redis loads it fastest
		dst = le.AppendUint64(appendText(dst, member), math.Float64bits(score))
	})
	return dst, kindZSet
}

func (e Encoder) appendHash(dst []byte, h *object.Hash) ([]byte, kind, refusal) {
	packed, soonest, timed := h.Packed(), h.Soonest(), h.Encoding() == object.Listpackex
	k := kindHash
	switch {
	case !timed && e.portable(packed):
		return appendBlob(dst, packed), kindHashListpack, ""
	case soonest != 0 && h.Overdue(object.MaxDeadline+1) != h.Overdue(math.MaxInt64):
		return dst, 0, "so late a deadline on a hash field"
	case soonest != 0 && e.version == Valkey9:
		k = kindValkeyHash
	case soonest != 0 && !e.version.has(Redis74):
		return dst, 0, "deadlines on hash fields"
	case timed && e.version.has(Redis74) && e.portable(packed):
		return appendBlob(appendTime(dst, soonest), packed), kindTimedPack, ""
	case soonest != 0:
		dst, k = appendTime(dst, soonest), kindTimedHash
	}
	dst = appendNumber(roomFor(dst, h), h.Len())
	h.Walk(func(field, value string, deadline int64) {
		if k == kindTimedHash && deadline != 0 {
			deadline -= soonest - 1
		}
		if k == kindTimedHash {
			dst = appendNumber(dst, deadline)
		}
		if dst = appendText(appendText(dst, field), value); k == kindValkeyHash {
			dst = appendTime(dst, cmp.Or(deadline, noDeadline))
		}
	})
	return dst, k, ""
}
