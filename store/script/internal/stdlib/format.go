package stdlib

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/marrow/marrow/store/script/internal/numeral"
	"github.com/marrow/marrow/store/script/internal/vm"
)

// A directive is one conversion of C's printf.
type directive struct {
	flags     string
	width     int
	precision int // negative if absent
	verb      byte
}

func format(c vm.Call) int {
	template, out := c.Text(1), c.Buffer()
	for arg := 2; ; {
		plain, rest, found := strings.Cut(template, "%")
		if out.Add(plain); !found {
			return c.Return(out.Value())
		}
		if template, found = strings.CutPrefix(rest, "%"); found {
			out.AddBytes('%')
			continue
		}
		c.Check(arg <= c.N, arg, "no value")
		var d directive
		template = d.parse(c, rest)
		d.write(c, out, arg)
		arg++
	}
}

// parse reads what follows a '%', and returns the rest.
func (d *directive) parse(c vm.Call, s string) string {
	rest := strings.TrimLeft(s, "-+ #0")
	if d.flags = s[:len(s)-len(rest)]; len(d.flags) > 5 {
		c.Fail("invalid format (repeated flags)")
	}
	number := func() (n int) {
		for digits := 0; rest != "" && rest[0]-'0' <= 9; digits++ {
			if digits == 2 {
				c.Fail("invalid format (width or precision too long)")
			}
			n, rest = n*10+int(rest[0]-'0'), rest[1:]
		}
		return n
	}
	d.width, d.precision = number(), -1
	if strings.HasPrefix(rest, ".") {
		rest = rest[1:]
		d.precision = number()
	}
	if rest == "" {
		c.Fail("invalid option '%%' to 'format'")
	}
	d.verb = rest[0]
	return rest[1:]
}

func (d *directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

func (d *directive) write(c vm.Call, out *vm.Buffer, arg int) {
	switch d.verb {
	case 'd', 'i':
		n := c.Long(arg)
		d.writeInteger(out, d.sign(n < 0), strings.TrimPrefix(strconv.FormatInt(n, 10), "-"))
	case 'u', 'o', 'x', 'X':
		d.writeUnsigned(out, numeral.Uint64(c.Number(arg)))
	case 'e', 'E', 'f', 'g', 'G':
		d.writeFloat(out, c.Number(arg))
	case 'c':
		if char := byte(c.Int(arg)); char != 0 {
			d.pad(out, "", string([]byte{char}), false)
		} else if !d.has('-') { // Lua copies only what comes before the zero
			out.Add(strings.Repeat(" ", max(d.width-1, 0)))
		}
	case 's':
		s := c.Text(arg)
		if d.precision >= 0 {
			s = vm.CString(s[:min(len(s), d.precision)])
		} else if len(s) < 100 { // Lua hands only short strings to C
			s = vm.CString(s)
		}
		d.pad(out, "", s, false)
	case 'q':
		quote(out, c.Text(arg))
	default:
		c.Fail("invalid option '%%%s' to 'format'", []byte{d.verb})
	}
}

func (d *directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has('+'):
		return "+"
	case d.has(' '):
		return " "
	}
	return ""
}

// pad fills the width with spaces or, if allowed and asked for, with zeros after the prefix.
func (d *directive) pad(out *vm.Buffer, prefix, body string, zerosAllowed bool) {
	gap := max(d.width-len(prefix)-len(body), 0)
	var before, between, after int
	switch {
	case d.has('-'):
		after = gap
	case d.has('0') && zerosAllowed:
		between = gap
	default:
		before = gap
	}
	for _, part := range [...]string{strings.Repeat(" ", before), prefix, strings.Repeat("0", between), body, strings.Repeat(" ", after)} {
		out.Add(part)
	}
}

func (d *directive) writeInteger(out *vm.Buffer, prefix, digits string) {
	if d.precision == 0 && digits == "0" {
		digits = ""
	}
	digits = strings.Repeat("0", max(d.precision-len(digits), 0)) + digits
	if d.verb == 'o' && d.has('#') && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	d.pad(out, prefix, digits, d.precision < 0)
}

func (d *directive) writeUnsigned(out *vm.Buffer, n uint64) {
	base, prefix := 16, ""
	switch {
	case d.verb == 'u':
		base = 10
	case d.verb == 'o':
		base = 8
	case d.has('#') && n != 0:
		prefix = "0x"
	}
	d.writeInteger(out, d.inCase(prefix), d.inCase(strconv.FormatUint(n, base)))
}

func (d *directive) inCase(s string) string {
	if d.verb < 'a' {
		return strings.ToUpper(s)
	}
	return s
}

func (d *directive) writeFloat(out *vm.Buffer, f float64) {
	precision := d.precision
	if precision < 0 {
		precision = 6
	}
	if d.verb == 'g' || d.verb == 'G' {
		precision = max(precision, 1)
	}
	text, special := numeral.Special(f)
	switch {
	case special:
		text = d.inCase(text)
	case d.has('#'):
		text = fmt.Sprintf("%#.*"+string(rune(d.verb)), precision, f)
	default:
		text = strconv.FormatFloat(f, d.verb, precision, 64)
	}
	text, negative := strings.CutPrefix(text, "-")
	d.pad(out, d.sign(negative), text, !special)
}

func quote(out *vm.Buffer, s string) {
	out.AddBytes('"')
	for i := range len(s) {
		switch s[i] {
		case '"', '\\', '\n':
			out.AddBytes('\\', s[i])
		case '\r':
			out.Add(`\r`)
		case 0:
			out.Add(`\000`)
		default:
			out.AddBytes(s[i])
		}
	}
	out.AddBytes('"')
}
