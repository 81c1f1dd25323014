package store

import (
	"slices"

	"github.com/marrow/marrow/internal/bitmap"
	"github.com/marrow/marrow/object"
)

// BitOpAnd replaces destination with the bits that are set in every string, and returns its length.
// That is the length of the longest: the others, and missing keys, are padded with zeros.
// An empty result deletes destination.
func (c *commands) BitOpAnd(destination string, keys ...string) (int64, error) {
	return c.bitOp(bitmap.And, destination, keys)
}

// BitOpOr is [DB.BitOpAnd] for the bits that are set in any string.
func (c *commands) BitOpOr(destination string, keys ...string) (int64, error) {
	return c.bitOp(bitmap.Or, destination, keys)
}

// BitOpXor is [DB.BitOpAnd] for the bits that are set in an odd number of strings.
func (c *commands) BitOpXor(destination string, keys ...string) (int64, error) {
	return c.bitOp(bitmap.Xor, destination, keys)
}

// BitOpOne is [DB.BitOpAnd] for the bits that are set in exactly one string.
func (c *commands) BitOpOne(destination string, keys ...string) (int64, error) {
	return c.bitOp(bitmap.One, destination, keys)
}

// BitOpNot is [DB.BitOpAnd] for the bits that are clear in one string.
func (c *commands) BitOpNot(destination, key string) (int64, error) {
	return c.bitOp(bitmap.Not, destination, []string{key})
}

// BitOpDiff is [DB.BitOpAnd] for the bits that are set in the first of two or more strings, and in no other.
func (c *commands) BitOpDiff(destination string, keys ...string) (int64, error) {
	return c.bitOp(bitmap.Diff, destination, keys)
}

// BitOpDiff1 is [DB.BitOpDiff] for the bits that are clear in the first string, and set in another.
func (c *commands) BitOpDiff1(destination string, keys ...string) (int64, error) {
	return c.bitOp(bitmap.Diff1, destination, keys)
}

// BitOpAndOr is [DB.BitOpDiff] for the bits that are set in the first string, and in another.
func (c *commands) BitOpAndOr(destination string, keys ...string) (int64, error) {
	return c.bitOp(bitmap.AndOr, destination, keys)
}

func (c *commands) bitOp(op bitmap.Op, destination string, keys []string) (int64, error) {
	switch {
	case len(keys) == 0:
		return 0, errNoKeys
	case len(keys) == 1 && (op == bitmap.Diff || op == bitmap.Diff1 || op == bitmap.AndOr):
		return 0, invalid("want at least two keys")
	}
	var length int
	all := append(append(make([]string, 0, fewKeys), keys...), destination)
	hashes := c.engine.hashAll(new([fewKeys]uint64), all)
	err := c.transactHashed(all, hashes, exclusive, func(c *commands) error {
		sources := make([][]byte, 0, 4)
		length = 0
		for i, key := range keys {
			source, err := c.heldBytes(hashes[i], key)
			if err != nil {
				return err
			}
			sources, length = append(sources, source), max(length, len(source))
		}
		if err := c.tx.mayWrite(); err != nil {
			return err
		}
		k := cursor{whole: true}
		k.seek(c, hashes[len(keys)], destination)
		reuse := !slices.Contains(keys[1:], destination) && (op.Accumulates() || keys[0] != destination)
		return k.putBits(destination, length, reuse, func(b []byte) { bitmap.Combine(op, b, sources) })
	})
	if err != nil {
		return 0, err
	}
	return int64(length), nil
}

// putBits stores what fill writes. With reuse, it may write over the key's old string.
func (k *cursor) putBits(key string, length int, reuse bool, fill func([]byte)) error {
	switch old, _ := textOf(k.entry); {
	case length == 0:
		k.remove(Deleted)
		return nil
	case reuse && k.sp.unsaved == nil && old.len() == length && k.writable(old) && k.deadline() == 0 && k.c.engine.opts.OnRemove == nil:
		fill(old.bytes())
		k.notifyReplaced(key, object.TypeString, object.TypeString)
		k.modified()
	default:
		if err := k.putRaw(key, "", length, 0, Replaced, fill); err != nil {
			return err
		}
	}
	k.logStored(key)
	k.notify(key, StringEvents, "set")
	return nil
}
