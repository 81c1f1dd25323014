package script

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script/internal/numeral"
	"github.com/marrow/marrow/store/script/internal/vm"
)

const (
	maxReplyDepth = 1000
	replySize     = 48 // of a command.Reply

	// relayedField marks an error table that came from a command.
	relayedField = "ignore_error_stats_update"
)

// toLua converts a command's reply, as the script's protocol would carry it.
func toLua(c vm.Call, reply command.Reply, resp3 bool) lua.LValue {
	switch kind := reply.Kind(); {
	case kind == command.KindInt:
		return vm.Int(reply.Int())
	case kind == command.KindStatus && reply.Text() == "OK":
		return c.OK()
	case kind == command.KindStatus:
		return vm.NewRecord("ok", lua.LString(reply.Text()))
	case kind == command.KindError:
		t := vm.NewRecord(relayedField, lua.LTrue)
		vm.SetField(t, "err", lua.LString(reply.Text()))
		return t
	case kind == command.KindBulk:
	case kind == command.KindArray || kind == command.KindPush:
		return toList(c, reply, resp3)
	case resp3:
		return toLua3(c, reply)
	case kind == command.KindMap || kind == command.KindSet:
		return toList(c, reply, resp3)
	case kind == command.KindBool:
		return vm.Int(reply.Int())
	case kind == command.KindNone || reply.IsNull():
		return lua.LFalse
	}
	return toText(c, reply)
}

func toText(c vm.Call, reply command.Reply) lua.LValue {
	text := reply.Text()
	c.Reserve(int64(len(text)))
	return vm.String(text)
}

// toLua3 converts the types that RESP3 added.
func toLua3(c vm.Call, reply command.Reply) lua.LValue {
	switch reply.Kind() {
	case command.KindBool:
		return lua.LBool(reply.Int() == 1)
	case command.KindFloat:
		return vm.NewRecord("double", lua.LNumber(reply.Float()))
	case command.KindBigNumber:
		return vm.NewRecord("big_number", toText(c, reply))
	case command.KindVerbatim:
		return vm.NewRecord("verbatim_string", vm.Fields{"format": lua.LString(reply.Format()), "string": toText(c, reply)}.Table())
	case command.KindMap:
		return vm.NewRecord("map", toTable(c, reply, 2))
	case command.KindSet:
		return vm.NewRecord("set", toTable(c, reply, 1))
	}
	return lua.LNil
}

// toList and toTable keep their table on the stack while it fills, so that its memory counts.
func toList(c vm.Call, reply command.Reply, resp3 bool) *lua.LTable {
	c.ReserveItems(reply.Len())
	items := make([]lua.LValue, reply.Len())
	t := vm.NewList(items)
	c.L.Push(t)
	for i := range items {
		c.Work(1)
		items[i] = toLua(c, reply.At(i), resp3)
	}
	c.L.Pop(1)
	return t
}

// toTable takes the items as keys and values if step is 2, and as keys alone if it is 1.
func toTable(c vm.Call, reply command.Reply, step int) *lua.LTable {
	t := vm.NewList(nil)
	c.L.Push(t)
	for i := 0; i < reply.Len(); i += step {
		c.Work(4)
		var value lua.LValue = lua.LTrue
		if step == 2 {
			value = toLua(c, reply.At(i+1), true)
		}
		c.Set(t, toLua(c, reply.At(i), true), value)
	}
	c.L.Pop(1)
	return t
}

// toReply converts what a script returned.
func (r *runner) toReply(c vm.Call, v lua.LValue, depth int) command.Reply {
	switch v := v.(type) {
	case lua.LString:
		return command.Bulk(holdText(c, v, depth))
	case lua.LNumber:
		return command.Int(numeral.Int64(float64(v)))
	case lua.LBool:
		if r.inner.RESP3 {
			return command.Bool(bool(v))
		}
		if v {
			return command.Int(1)
		}
	case *lua.LTable:
		if depth == maxReplyDepth {
			return command.Errorf("ERR reached lua stack limit")
		}
		if vm.HasFields(v) {
			if reply := r.typedReply(c, v, depth); reply.Kind() != command.KindNone {
				return reply
			}
		}
		return r.arrayReply(c, v, depth)
	}
	return command.Null()
}

// holdText counts each use of a string inside a reply, since the client will get a copy for each.
func holdText(c vm.Call, s lua.LString, depth int) string {
	if depth > 0 {
		c.Hold(int64(len(s)))
	}
	return string(s)
}

// typedReply converts a table such as {ok = "OK"}. For any other it returns the zero Reply.
func (r *runner) typedReply(c vm.Call, t *lua.LTable, depth int) command.Reply {
	if text, ok := vm.Field(t, "err").(lua.LString); ok {
		return r.errorReply(t, vm.CString(holdText(c, text, depth)))
	}
	if text, ok := vm.Field(t, "ok").(lua.LString); ok {
		return command.Status(vm.CString(holdText(c, text, depth)))
	}
	if f, ok := vm.Field(t, "double").(lua.LNumber); ok {
		return command.Float(float64(f))
	}
	if digits, ok := vm.Field(t, "big_number").(lua.LString); ok {
		return command.BigNumber(holdText(c, digits, depth))
	}
	if verbatim, ok := vm.Field(t, "verbatim_string").(*lua.LTable); ok {
		format, hasFormat := vm.Field(verbatim, "format").(lua.LString)
		if text, ok := vm.Field(verbatim, "string").(lua.LString); ok && hasFormat {
			return command.Verbatim(vm.CString(string(format[:min(len(format), 3)])), holdText(c, text, depth))
		}
	}
	if pairs, ok := vm.Field(t, "map").(*lua.LTable); ok {
		return command.Map(r.pairReplies(c, pairs, true, depth)...)
	}
	if members, ok := vm.Field(t, "set").(*lua.LTable); ok {
		return command.Set(r.pairReplies(c, members, false, depth)...)
	}
	return command.Reply{}
}

func (r *runner) pairReplies(c vm.Call, t *lua.LTable, withValues bool, depth int) (items []command.Reply) {
	c.Hold(replySize)
	for key, value := range c.Pairs(t) {
		c.Hold(2 * replySize)
		if items = append(items, r.toReply(c, key, depth+1)); withValues {
			items = append(items, r.toReply(c, value, depth+1))
		}
	}
	return items
}

// arrayReply converts the items before the first nil.
func (r *runner) arrayReply(c vm.Call, t *lua.LTable, depth int) command.Reply {
	n := 0
	for vm.At(t, n+1).Type() != lua.LTNil {
		n++
	}
	c.Hold(int64(n+1) * replySize)
	items := make([]command.Reply, n)
	for i := range items {
		items[i] = r.toReply(c, vm.At(t, i+1), depth+1)
	}
	return command.Array(items...)
}
