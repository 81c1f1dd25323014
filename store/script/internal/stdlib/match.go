package stdlib

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/pattern"
	"github.com/marrow/marrow/store/script/internal/vm"
)

// A search is a pattern applied to a subject, and its latest match.
type search struct {
	pattern.Matcher
	subject  string
	anchored bool
	whole    pattern.Span
}

func (s *search) start(c vm.Call, subject, text string, mayAnchor bool) {
	text = vm.CString(text)
	if mayAnchor {
		text, s.anchored = strings.CutPrefix(text, "^")
	}
	s.subject = subject
	s.Reset(subject, text, c.VM)
}

func (s *search) next(c vm.Call, from int) (found bool) {
	var err error
	if s.whole, found, err = s.Find(from, s.anchored); err != nil {
		c.Fail("%v", err)
	}
	return found
}

// resume returns where the search goes on, which is never at an empty match again.
func (s *search) resume() int { return max(s.whole.End, s.whole.Start+1) }

func (s *search) text(span pattern.Span) string { return s.subject[span.Start:span.End] }

// capture returns a capture, from 0. The first stands for the whole match if there is none.
func (s *search) capture(c vm.Call, i int) lua.LValue {
	span := s.whole
	if captures := s.Captures(); i < len(captures) {
		span = captures[i]
	} else if i > 0 {
		c.Fail("invalid capture index")
	}
	switch span.End {
	case pattern.Unclosed:
		c.Fail("unfinished capture")
	case pattern.Position:
		return vm.Int(span.Start + 1)
	}
	return c.Substring(s.text(span))
}

// push pushes the captures, and no fewer than least.
func (s *search) push(c vm.Call, least int) int {
	n := max(len(s.Captures()), least)
	for i := range n {
		c.L.Push(s.capture(c, i))
	}
	return n
}

func searchArgs(c vm.Call) (subject, text string, from int) {
	subject, text = c.Text(1), c.Text(2)
	return subject, text, int(min(max(position(c.LongOr(3, 1), subject)-1, 0), int64(len(subject))))
}

func find(c vm.Call) int {
	subject, text, from := searchArgs(c)
	if lua.LVAsBool(c.Arg(4)) || !strings.ContainsAny(vm.CString(text), "^$*+?.([%-") {
		i := strings.Index(subject[from:], text)
		if i < 0 {
			return c.Return(lua.LNil)
		}
		return c.Return(vm.Int(from+i+1), vm.Int(from+i+len(text)))
	}
	var s search
	if s.start(c, subject, text, true); !s.next(c, from) {
		return c.Return(lua.LNil)
	}
	return c.Return(vm.Int(s.whole.Start+1), vm.Int(s.whole.End)) + s.push(c, 0)
}

func match(c vm.Call) int {
	subject, text, from := searchArgs(c)
	var s search
	if s.start(c, subject, text, true); !s.next(c, from) {
		return c.Return(lua.LNil)
	}
	return s.push(c, 1)
}

func gmatch(c vm.Call) int {
	subject, text, from := c.Text(1), c.Text(2), 0
	return c.Return(vm.Closure(func(c vm.Call) int {
		var s search
		if s.start(c, subject, text, false); !s.next(c, from) {
			return 0
		}
		from = s.resume()
		return s.push(c, 1)
	}, c.Arg(1), c.Arg(2)))
}

func gsub(c vm.Call) int {
	var s search
	s.start(c, c.Text(1), c.Text(2), true)
	limit, replacement := c.IntOr(4, len(s.subject)+1), c.Arg(3)
	template, isTemplate := vm.ToString(replacement)
	c.Check(isTemplate || replacement.Type() == lua.LTTable || replacement.Type() == lua.LTFunction,
		3, "string/function/table expected")
	if s.anchored {
		limit = min(limit, 1)
	}
	out := c.Buffer()
	count, copied := 0, 0
	for from := 0; count < limit && s.next(c, from); from = s.resume() {
		out.Add(s.subject[copied:s.whole.Start])
		if isTemplate {
			s.expand(c, out, template)
		} else {
			s.substitute(c, out, replacement)
		}
		count, copied = count+1, s.whole.End
	}
	out.Add(s.subject[copied:])
	return c.Return(out.Value(), vm.Int(count))
}

func (s *search) expand(c vm.Call, out *vm.Buffer, template string) {
	for {
		plain, rest, escaped := strings.Cut(template, "%")
		out.Add(plain)
		c.Work(1)
		switch {
		case !escaped:
			return
		case rest == "": // Lua reads the zero that ends the string
			out.AddBytes(0)
			return
		case rest[0] == '0':
			out.Add(s.text(s.whole))
		case rest[0]-'0' <= 9:
			out.AddValue(s.capture(c, int(rest[0]-'1')))
		default:
			out.AddBytes(rest[0])
		}
		template = rest[1:]
	}
}

func (s *search) substitute(c vm.Call, out *vm.Buffer, source lua.LValue) {
	var value lua.LValue
	if source.Type() == lua.LTTable {
		value = c.Index(source, s.capture(c, 0))
	} else {
		c.L.Push(source)
		value = c.InvokePushed(s.push(c, 1))
	}
	if lua.LVIsFalse(value) {
		out.Add(s.text(s.whole))
	} else if !out.AddValue(value) {
		c.Fail("invalid replacement value (a %v)", value.Type())
	}
}
