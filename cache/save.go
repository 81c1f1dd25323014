package cache

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"reflect"
	"slices"
	"time"

	"github.com/marrow/marrow/internal/gobloss"
)

// A saved cache is this, with the checksum over all that precedes it:
//
//	"MRWC" | version: 1 | a gob stream of saved, hottest first | CRC-32C, little-endian
const (
	magic   = "MRWC"
	version = 1
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// saved is an entry in a file, so its field names never change.
type saved[K comparable, V any] struct {
	Key     K
	Value   V
	Expires int64 // the first Unix millisecond in which it is gone, or 0
	TTL     int64 // in milliseconds, for Sliding; 0 if unknown
}

// Save writes the n hottest live entries, or with 0 all of them, for [Cache.Restore] in this or any later release. The cache stays in use.
//
// Keys and values go through [encoding/gob], so concrete types inside interfaces must be registered. A value that gob would
// silently change, by dropping an unexported field or a pointer to a zero, is an error: give its type a GobEncode method.
func (c *Cache[K, V]) Save(w io.Writer, n int) error {
	if n < 0 {
		return invalid("the number of entries is negative")
	}
	items := c.hottest(n)
	if c.closed.Load() {
		return ErrClosed
	}
	sum, buffer := crc32.New(castagnoli), bufio.NewWriter(w)
	out := io.MultiWriter(buffer, sum)
	_, _ = out.Write(append([]byte(magic), version)) // Flush repeats any error
	encoder, start := gob.NewEncoder(out), time.Now().Add(-c.clock.Elapsed())
	var survey gobloss.Survey
	for _, it := range items {
		s := saved[K, V]{Key: it.key, Value: it.value, TTL: int64(it.span)}
		if !it.lasting() {
			s.Expires = start.UnixMilli() + it.deadline() + 1
		}
		err := survey.Check(reflect.ValueOf(&s).Elem())
		if err == nil {
			err = encoder.Encode(&s)
		}
		if err != nil {
			return fmt.Errorf("cache: saving %#v: %w", it.key, err)
		}
	}
	_, _ = buffer.Write(binary.LittleEndian.AppendUint32(nil, sum.Sum32()))
	return buffer.Flush()
}

type heated[K comparable, V any] struct {
	item[K, V]
	heat float32
}

// hottest holds at most twice as many entries as it returns.
func (c *Cache[K, V]) hottest(n int) (items []heated[K, V]) {
	cut := func() {
		slices.SortFunc(items, func(a, b heated[K, V]) int { return cmp.Compare(b.heat, a.heat) })
		if n > 0 {
			items = items[:min(n, len(items))]
		}
	}
	for it := range c.items {
		if items = append(items, heated[K, V]{*it, c.tracker.Heat(it.usage())}); n > 0 && len(items)/2 >= n {
			cut()
		}
	}
	cut()
	return items
}

// Restore reads what [Cache.Save] wrote, to the end of r, and returns how many entries it added. They expire when they would have.
// It adds the hottest first, evicts nothing, and passes over keys that are cached or being loaded or written. It knows nothing of
// earlier deletes, so call it before the cache is in use. Input that is damaged ([ErrCorrupt]) or of other types adds nothing.
func (c *Cache[K, V]) Restore(r io.Reader) (added int, err error) {
	body, err := readSaved(r)
	if err != nil {
		return 0, err
	}
	var entries []saved[K, V]
	for decoder := gob.NewDecoder(body); body.Len() > 0; {
		entries = append(entries, saved[K, V]{})
		if err := decoder.Decode(&entries[len(entries)-1]); err != nil {
			return 0, fmt.Errorf("cache: the saved entries are not of this cache's types: %w", err)
		}
	}
	for i := range entries {
		if c.restore(&entries[i]) {
			added++
		}
	}
	if c.closed.Load() {
		return 0, ErrClosed
	}
	return added, nil
}

// readSaved returns the gob stream, once its checksum holds.
func readSaved(r io.Reader) (*bytes.Reader, error) {
	header := make([]byte, len(magic)+1)
	switch _, err := io.ReadFull(r, header); {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, err
	case err != nil || string(header[:len(magic)]) != magic:
		return nil, fmt.Errorf("%w: it does not start with %s", ErrCorrupt, magic)
	case header[len(magic)] != version:
		return nil, fmt.Errorf("%w, or from a later release: its version is %d", ErrCorrupt, header[len(magic)])
	}
	rest, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	end := len(rest) - crc32.Size
	if end < 0 || crc32.Update(crc32.Checksum(header, castagnoli), castagnoli, rest[:end]) != binary.LittleEndian.Uint32(rest[end:]) {
		return nil, fmt.Errorf("%w: its checksum is wrong", ErrCorrupt)
	}
	return bytes.NewReader(rest[:end]), nil
}

func (c *Cache[K, V]) restore(s *saved[K, V]) bool {
	now := time.Now().UnixMilli()
	if s.Expires != 0 && s.Expires <= now || !c.usable(s.Key) {
		return false
	}
	cost, err := c.weigh(s.Key, s.Value)
	if err != nil {
		return false
	}
	it, hash := item[K, V]{s.Key, s.Value, terms{note: note{cost: cost}}}, c.hash(s.Key)
	if s.Expires != 0 {
		left := min(s.Expires-now, horizon)
		it.state, it.span = aheadBit, float32(min(max(s.TTL, left), horizon))
		it.setDeadline(c.now() + left - 1)
	}
	c.filter.add(hash)
	sh := c.lock(hash)
	defer sh.lock.Unlock()
	_, cached := c.storage.Peek(sh, hash, s.Key)
	busy := sh.find(hash, s.Key, func(*flight[K, V]) bool { return true })
	return cached == nil && busy == nil && !c.closed.Load() && c.storage.Add(sh, hash, it)
}
