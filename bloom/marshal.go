package bloom

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
)

const (
	magic        = "MRWF"
	version      = 1
	prefixSize   = len(magic) + 2
	checksumSize = 4
)

type kind byte

const (
	kindFilter kind = iota + 1
	kindScalable
	kindCounting
	kindCuckoo
	kindScalableCuckoo
	kindScalableOutline
	kindCuckooOutline
)

// MarshalBinary implements [encoding.BinaryMarshaler].
func (f *Filter) MarshalBinary() ([]byte, error) {
	return seal(appendBlocks(begin(kindFilter, f.seed), f.shape, f.table)), nil
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. After an error f is unchanged.
func (f *Filter) UnmarshalBinary(data []byte) error {
	return decode(f, data, kindFilter, (*decoder).filter)
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (s *Scalable) MarshalBinary() ([]byte, error) { return s.marshal(kindScalable), nil }

func (s *Scalable) marshal(k kind) []byte {
	data := appendWords(begin(k, s.seed),
		math.Float64bits(s.rate), uint64(s.first), uint64(s.length), uint64(len(s.stages)))
	for _, stage := range s.stages {
		if data = appendBlocks(data, stage.shape, nil); k == kindScalable {
			data = appendWords(data, stage.table...)
		}
	}
	if len(s.stages) > 0 && s.expansion != defaultExpansion {
		data = appendWords(data, uint64(s.expansion))
	}
	return seal(data)
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. After an error s is unchanged.
func (s *Scalable) UnmarshalBinary(data []byte) error {
	return decode(s, data, kindScalable, (*decoder).scalable)
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (c *Counting) MarshalBinary() ([]byte, error) {
	return seal(appendBlocks(begin(kindCounting, c.seed), c.shape, c.table)), nil
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. After an error c is unchanged.
func (c *Counting) UnmarshalBinary(data []byte) error {
	return decode(c, data, kindCounting, (*decoder).counting)
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (c *Cuckoo) MarshalBinary() ([]byte, error) {
	data := appendWords(begin(kindCuckoo, c.seed), uint64(c.buckets), uint64(c.printBits))
	return seal(appendWords(data, c.table...)), nil
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. After an error c is unchanged.
func (c *Cuckoo) UnmarshalBinary(data []byte) error {
	return decode(c, data, kindCuckoo, (*decoder).cuckoo)
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (c *ScalableCuckoo) MarshalBinary() ([]byte, error) { return c.marshal(kindScalableCuckoo), nil }

func (c *ScalableCuckoo) marshal(k kind) []byte {
	data := appendWords(begin(k, c.seed), uint64(c.Buckets()), uint64(c.geometry.BucketSize),
		uint64(c.geometry.MaxKicks), uint64(c.expansion), uint64(c.length), uint64(c.removed), uint64(len(c.stages)))
	if k == kindScalableCuckoo {
		for _, stage := range c.stages {
			data = append(data, stage.marks...)
		}
	}
	return seal(data)
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. After an error c is unchanged.
func (c *ScalableCuckoo) UnmarshalBinary(data []byte) error {
	return decode(c, data, kindScalableCuckoo, (*decoder).scalableCuckoo)
}

func begin(k kind, seed uint64) []byte {
	return appendWords(append([]byte(magic), version, byte(k)), seed)
}

func appendBlocks(data []byte, s shape, table []uint64) []byte {
	return appendWords(appendWords(data, uint64(s.blocks), uint64(s.width), uint64(s.rounds)), table...)
}

func appendWords(data []byte, words ...uint64) []byte {
	data = slices.Grow(data, 8*len(words)+checksumSize)
	for _, word := range words {
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	return data
}

func seal(data []byte) []byte { return binary.LittleEndian.AppendUint32(data, checksum(data)) }

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }
