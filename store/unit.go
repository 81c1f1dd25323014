package store

import (
	"slices"
	"strconv"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
)

// unit gathers the effects of one hold of some locks, as RESP commands. Without a
// journal it is nil, and the methods that add to a command do nothing.
type unit struct {
	bytes       []byte // multi, then the commands
	commands    int    // not counting SELECT
	first, last int    // databases

	head, arguments int // of the last command: where its count goes, once that is known
}

const (
	multi = "*1\r\n$5\r\nMULTI\r\n"
	exec  = "*1\r\n$4\r\nEXEC\r\n"

	keptUnit = 16 << 10 // a larger buffer is not reused
)

// begin starts a command.
func (u *unit) begin(db int, name string) {
	switch {
	case u.commands == 0:
		u.bytes, u.first = append(u.bytes[:0], multi...), db
	case db != u.last:
		u.open("SELECT")
		u.integer(int64(db))
	}
	u.open(name)
	u.commands, u.last = u.commands+1, db
}

func (u *unit) open(name string) {
	u.finish()
	u.head = len(u.bytes) + 1
	u.bytes = append(u.bytes, "*0\r\n"...)
	u.add(name)
}

// finish fills in the last command's count, which has room for one digit.
func (u *unit) finish() {
	switch {
	case u.arguments >= 10:
		var buf [num.MaxIntLen]byte
		u.bytes = slices.Replace(u.bytes, u.head, u.head+1, strconv.AppendInt(buf[:0], int64(u.arguments), 10)...)
	case u.arguments > 0:
		u.bytes[u.head] = byte('0' + u.arguments)
	}
	u.arguments = 0
}

func (u *unit) add(args ...string) {
	for _, arg := range args {
		b := slices.Grow(u.bytes, len(arg)+num.MaxIntLen+len(exec))
		switch n := len(arg); {
		case n < 10:
			b = append(b, '$', '0'+byte(n), '\r', '\n')
		case n < 100:
			b = append(b, '$', '0'+byte(n/10), '0'+byte(n%10), '\r', '\n')
		default:
			b = append(strconv.AppendInt(append(b, '$'), int64(n), 10), "\r\n"...)
		}
		u.bytes = append(append(b, arg...), "\r\n"...)
	}
	u.arguments += len(args)
}

// text adds arguments to the last command.
func (u *unit) text(args ...string) *unit {
	if u != nil {
		u.add(args...)
	}
	return u
}

// integer adds an argument to the last command.
func (u *unit) integer(n int64) *unit {
	if u != nil {
		u.addInteger(n)
	}
	return u
}

func (u *unit) addInteger(n int64) {
	var buf [num.MaxIntLen]byte
	u.add(mem.String(strconv.AppendInt(buf[:0], n, 10)))
}

// float adds an argument to the last command, with the digits that read back as the same number.
func (u *unit) float(f float64) *unit {
	if u != nil {
		u.addFloat(f)
	}
	return u
}

func (u *unit) addFloat(f float64) {
	var buf [num.MaxScoreLen]byte
	u.add(mem.String(num.AppendScore(buf[:0], f)))
}

// dump adds a value to the last command, as the payload of DUMP.
func (u *unit) dump(value object.Value) *unit {
	start := len(u.bytes)
	u.bytes, _ = rdb.AppendDump(u.bytes, value, rdb.Latest) // which holds all that a store does
	var buf [num.MaxIntLen + len("$\r\n")]byte
	head := append(strconv.AppendInt(append(buf[:0], '$'), int64(len(u.bytes)-start), 10), "\r\n"...)
	u.bytes = slices.Insert(append(u.bytes, "\r\n"...), start, head...)
	u.arguments++
	return u
}

// seal returns the commands, between MULTI and EXEC if there are several.
func (u *unit) seal() []byte {
	if u.finish(); u.commands == 1 {
		return u.bytes[len(multi):]
	}
	return append(u.bytes, exec...)
}

func (u *unit) reset() {
	if u.commands = 0; cap(u.bytes) > keptUnit {
		u.bytes = nil
	}
}
