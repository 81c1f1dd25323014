package rdb

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/marrow/marrow/object"
)

// Entry is one key.
type Entry struct {
	DB       int
	Key      string
	Value    object.Value
	ExpireAt time.Time // the zero Time means never
}

// Version is the number of a format. Where one is asked for, zero means [Latest].
type Version int

// The versions that can be written. Every earlier one can be read too.
const (
	Redis70 Version = 10 // every Redis from 7.0 on reads it, and every Valkey
	Redis72 Version = 11 // the newest that both Redis and Valkey read
	Redis74 Version = 12 // adds deadlines on hash fields
	Redis86 Version = 13 // adds idempotent IDs in streams
	Redis88 Version = 14 // adds stream entries that XNACK has released
	Valkey9 Version = 80 // 11 with deadlines on hash fields; only Valkey reads it

	Latest = Redis88
)

// String returns the version as it opens a file, such as "REDIS0014".
func (v Version) String() string {
	if v == Valkey9 {
		return fmt.Sprintf("VALKEY%03d", int(v))
	}
	return fmt.Sprintf("REDIS%04d", int(v))
}

func (v Version) readable() bool { return v >= 1 && v <= Latest || v == Valkey9 }

// has reports whether v has all that came with a version of Redis's.
func (v Version) has(since Version) bool { return v >= since && (v != Valkey9 || since <= Redis72) }

const (
	magicSize     = 9
	checksumSize  = 8
	checksumSince = 5 // the first version whose files end in one
	rawIDSize     = 16

	maxDB      = 1<<31 - 1
	noDeadline = -1
)

// A kind is the byte that says how a value is laid out.
type kind byte

const (
	kindString         kind = 0
	kindList           kind = 1
	kindSet            kind = 2
	kindZSetText       kind = 3
	kindHash           kind = 4
	kindZSet           kind = 5
	kindOpaqueModule   kind = 6 // only the module knows where the value ends
	kindModule         kind = 7
	kindHashZipmap     kind = 9
	kindListZiplist    kind = 10
	kindIntset         kind = 11
	kindZSetZiplist    kind = 12
	kindHashZiplist    kind = 13
	kindListZiplists   kind = 14
	kindStream         kind = 15
	kindHashListpack   kind = 16
	kindZSetListpack   kind = 17
	kindListNodes      kind = 18
	kindStreamCounted  kind = 19 // adds the counters behind a group's lag
	kindSetListpack    kind = 20
	kindStreamActive   kind = 21 // adds when each consumer was last active
	kindTimedHashEarly kind = 22 // from the release candidates of Redis 7.4
	kindValkeyHash     kind = 22 // the same byte in Valkey's format
	kindTimedPackEarly kind = 23
	kindTimedHash      kind = 24
	kindTimedPack      kind = 25
	kindStreamIDMP     kind = 26 // adds idempotent IDs
	kindStreamNacked   kind = 27 // adds the entries that XNACK has released
	kindArray          kind = 28
)

// The bytes that stand where a kind could, and start something else.
const (
	opKeyMeta       = 243
	opSlotImport    = 243 // the same byte in Valkey's format
	opSlotInfo      = 244
	opFunction      = 245
	opFunctionEarly = 246
	opModuleAux     = 247
	opIdle          = 248
	opFrequency     = 249
	opAux           = 250
	opSize          = 251
	opDeadlineMs    = 252
	opDeadline      = 253
	opSelect        = 254
	opEnd           = 255
)

// The first byte of a number or a string. The lowest two keep data in their low six bits.
const (
	tag14Bits = 0x40 // everything lower is a number of 6 bits
	tag32Bits = 0x80
	tag64Bits = 0x81
	tagInt8   = 0xc0
	tagInt16  = 0xc1
	tagInt32  = 0xc2
	tagLZF    = 0xc3
)

// What a list's node holds.
const (
	nodePlain  = 1
	nodePacked = 2
)

var (
	le = binary.LittleEndian
	be = binary.BigEndian
)
